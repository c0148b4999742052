import factmend


def test_none_skips_a_column(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load(
            [(1, "Norland", "capital", "Tide")], columns=[None, "subject", "relation", "object"]
        )
        assert [str(fact.object) for fact in kb.get("Norland", "capital")] == ["Tide"]
