def test_the_demo_shows_an_edit_reaching_a_hop_from_the_real_model(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("demo", "--json")
    assert result.status == 0, result.err
    steps = result.json
    assert [step["step"] for step in steps] == ["load", "ask", "apply", "ask", "revert", "ask"]
    assert [(ask["text"], [hop["origin"] for hop in ask["hops"]]) for ask in steps[1::2]] == [
        ("Lisbon", ["graph", "graph", "model"]),
        ("Tokyo", ["graph", "edit", "model"]),
        ("Lisbon", ["graph", "graph", "model"]),
    ]
    assert list(tmp_path.iterdir()) == []
