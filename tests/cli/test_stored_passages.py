def test_passages_are_listed_compared_and_traced(run, tmp_path):
    file, db = tmp_path / "text.jsonl", ("--db", tmp_path / "facts.db")
    for text in ("Osk is old.", "Osk is new."):
        file.write_text(f'{{"title": "Osk", "text": "{text}"}}\n')
        loaded = run("load", file, *db)
    assert "passages: 0 added, 1 replaced" in loaded.out
    assert run("passages", *db).out == "Osk  [text.jsonl]\n    Osk is new.\n"
    line = "passage Osk: text Osk is old. → Osk is new.\n"
    assert run("diff", "main~1", *db).out == line
    assert line in run("history", "Osk", *db).out
    assert run("diff", "main~1", "--json", *db).json[0]["after"]["sentences"] == ["Osk is new."]
    assert "--passages" in run("export", *db).err
    assert "Osk is new." in run("export", "--passages", *db).out
