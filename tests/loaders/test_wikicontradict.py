import csv
import io
import json

import pytest

from factmend.errors import InputError
from factmend.loaders.wikicontradict import Row, key_of, read_rows

FIRST = 'Ébb has three bridges, says "The Guide".\nAll are old; one is shut.'
ROW = Row("How many bridges has Ébb?", (FIRST, "Ébb has 4 bridges."), ("3", "4"), "implicit")
FIELDS = {
    "question_ID": 7,
    "question": ROW.question,
    "context1": FIRST,
    "context2": ROW.passages[1],
    "answer1": 3,
    "answer2": " 4",
    "contradictType": "Implicit (reasoning required)",
}


def table(*rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


CSV = table(FIELDS, FIELDS.values())


@pytest.mark.parametrize(
    "content",
    [
        CSV.encode(),
        CSV.encode("utf-8-sig"),
        (CSV + ",,,,,,\r\n\r\n" + CSV).encode(),
        table(["", *FIELDS], [0, *FIELDS.values()], quoting=csv.QUOTE_ALL).encode(),
        ("sep=;\r\n" + table(FIELDS, FIELDS.values(), delimiter=";")).encode("cp1252"),
        table(map(str.upper, FIELDS), FIELDS.values(), delimiter="\t").encode("utf-16"),
        (json.dumps(FIELDS) + "\n").encode(),
        json.dumps([FIELDS], indent=2).encode(),
    ],
    ids=["csv", "bom", "joined", "pandas", "excel", "utf-16", "jsonl", "json"],
)
def test_it_is_read_however_it_was_saved(tmp_path, content):
    (path := tmp_path / "data").write_bytes(content)
    assert read_rows(path) == [ROW]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", 0, "no question"),
        (table(FIELDS), 0, "no question"),
        ("subject,relation,object\na,b,c\n", 2, "there is no question;"),
        (table(FIELDS, [*FIELDS.values(), "more"]), 2, "more cells"),
        (json.dumps(FIELDS | {"answer2": None}), 1, "no answer2"),
        (json.dumps(FIELDS | {"context1": ["a"]}), 1, "not a text"),
        (json.dumps(FIELDS | {"contradictType": "odd"}), 1, "Explicit or Implicit"),
        (f"{json.dumps(FIELDS)}\n{json.dumps(FIELDS | {'answer1': 5})}", 2, "line 1 has the same"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, content, line, cause):
    (path := tmp_path / "data").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=cause) as raised:
        read_rows(path)
    assert raised.value.line == line


def test_a_question_keeps_its_key_through_a_spreadsheet():
    assert key_of("Was Ada O\u2019Neil  in Ébb? ") == key_of("was Ada O'Neil in ?bb ?")
    assert key_of("Was it 1952?") != key_of("Was it 1953?")
    assert key_of("桥有几座?") != key_of("塔有几座?")
