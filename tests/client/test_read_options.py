from tests.client.ways import ALSO_SERVED


@ALSO_SERVED
def test_none_skips_a_column(connect, tmp_path):
    with connect(target=tmp_path / "facts.db") as kb:
        kb.load(
            [(1, "Norland", "capital", "Tide")], columns=[None, "subject", "relation", "object"]
        )
        assert [str(fact.object) for fact in kb.get("Norland", "capital")] == ["Tide"]
