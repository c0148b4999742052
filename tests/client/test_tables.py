import pandas as pd

from tests.client.ways import ON_EACH_STORE_AND_SERVED

pytestmark = ON_EACH_STORE_AND_SERVED

LANDS = pd.DataFrame({"name": ["Norland", "Sudland"], "capital": ["Tide", "Ebb"], "area": [5, 7]})


def test_a_frame_is_loaded_and_then_corrected_from_a_wide_sheet(kb, tmp_path):
    kb.load(LANDS)
    changes = pd.DataFrame({"Land": ["norland"], "Capital": ["Dawn"], "Area": [None]})
    with pd.ExcelWriter(path := tmp_path / "changes.xlsx") as workbook:
        LANDS.to_excel(workbook, sheet_name="Before")
        changes.to_excel(workbook, sheet_name="After", startrow=2, startcol=1)
    kb.apply(path, sheet="After", wide=True)
    facts = {(str(f.subject), str(f.relation), str(f.object)) for f in kb.facts()}
    assert {fact for fact in facts if fact[1] in LANDS} == {
        ("Norland", "capital", "Dawn"),
        ("Norland", "area", "5"),
        ("Sudland", "capital", "Ebb"),
        ("Sudland", "area", "7"),
    }


def test_one_sheet_does_not_replace_another(kb, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "lands.xlsx") as workbook:
        for name, row in (("North", LANDS[:1]), ("South", LANDS[1:])):
            row.to_excel(workbook, sheet_name=name, index=False)
    for name in ("North", "South"):
        kb.load(path, sheet=name, wide=True, replace=True)
    assert [str(kb.get(land, "capital")[0].object) for land in LANDS["name"]] == ["Tide", "Ebb"]
