import json
from datetime import date
from decimal import Decimal

import pytest

from factmend.errors import InputError
from factmend.graph.records import Check
from factmend.loaders.checks import read_checks

CHECKS = [Check("Who, if anyone?", ("Ann", "Bö")), Check("When?", ("1952",)), Check("Why?", ())]
TABLE = 'question,answer\n"Who, if anyone?",Bö\nWhen?,1952\nWhy?,Unknown\n"who, if anyone?",Ann\n'
RECORDS = [
    {"question": "Who, if anyone?", "answers": ["Bö", "Ann"]},
    {"Question": "When?", "expected": 1952},
    {"question": "Why?", "answer": None},
]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "checks").write_bytes(text.encode(encoding))
        return read_checks(path)

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TABLE, "utf-8-sig"),
        (TABLE.replace("\n", "\r\n").replace("answer", " Expected "), "utf-16"),
        ("[Our questions]\n\n" + TABLE + ",\n# The end\nquestion,answer\n", "utf-8"),
        (
            "answers\tquestion\nAnn\tWho, if anyone?\nBö\tWho, if anyone?\n1952\tWhen?\n"
            "unknown\tWhy?",
            "utf-8",
        ),
        (json.dumps(RECORDS, indent=2), "utf-8"),
        ("\n".join(map(json.dumps, RECORDS * 2)), "utf-8"),
    ],
)
def test_every_form_of_a_file_gives_the_same_checks(read, text, encoding):
    assert read(text, encoding).checks == CHECKS


def test_other_columns_and_a_guessed_encoding_are_named(read):
    found = read("owner;question;answer\nme;Où est-il né?;Besançon\n", "cp1252")
    assert found.checks == [Check("Où est-il né?", ("Besançon",))]
    assert found.ignored_columns == ["owner"]
    assert "not UTF-8" in found.warnings[0]


def test_a_date_that_a_spreadsheet_respelled_is_pointed_out(read):
    assert read(TABLE).warnings == []
    (warning,) = read("question,answer\nWhen?,11/03/1952\n").warnings
    assert "'11/03/1952' are compared as text" in warning


def test_broken_json_is_explained_as_json(tmp_path):
    (path := tmp_path / "checks.jsonl").write_text("// Ours\n" + json.dumps(RECORDS[0]))
    with pytest.raises(InputError, match="line 1: expected an object"):
        read_checks(path)


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("question,answer\nWho?,Ann\nWhy?,\n", 3, "or write unknown"),
        ("question,answer\nWhy?\n", 2, "or write unknown"),
        ("question,answer\n,Ann\n", 2, "question is missing"),
        ("question,answer\nWho?,Ann,Bo\n", 2, "its own row"),
        ("question,answer\nWho?,Ann\n\nWho?,unknown\n", 4, "line 2 expects another"),
        ("question,answer,expected\nWho?,Ann,Bo\n", 1, "both 'answer' and 'expected'"),
        (f"question,answer\n{'x' * 2001},Ann\n", 2, "2,001 characters"),
        ("question,answer\n", 0, "no check"),
        ("subject,relation,object\na,b,c\n", 0, "columns question and answer"),
        ("", 0, "columns question and answer"),
        ('{"question": "A?", "answer": 1}\n{"question": "a?", "answer": 2}', 2, "line 1 expects"),
        ('{"question": "Who?", "anwser": "Ann"}', 1, "nothing is named answer"),
        ('{"question": "Who?", "answer": ""}', 1, "or write unknown"),
        ('{"question": "Who?", "answer": [["Ann"]]}', 1, "not a list"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(read, text, line, said):
    with pytest.raises(InputError, match=said) as refusal:
        read(text)
    assert refusal.value.line == line


def test_python_gives_a_dict_pairs_dicts_or_checks():
    pairs = [("Who, if anyone?", {"Ann", "Bö"}), ("When?", 1952), ("Why?", "unknown")]
    for source in (pairs, dict(pairs), iter(RECORDS), CHECKS):
        assert read_checks(source).checks == CHECKS


def test_values_keep_their_meaning():
    given = [True, False, 1e21, Decimal("1.50"), 0, date(1952, 3, 11), ["Unknown"]]
    found = read_checks({f"Question {n}?": value for n, value in enumerate(given)}).checks
    assert [value for check in found for value in check.expected] == [
        *("yes", "no", "1" + "0" * 21, "1.50", "0", "1952-03-11", "Unknown")
    ]


@pytest.mark.parametrize(
    "source",
    [
        *(None, 5, b"x", {}, ["Who?"], [("a", "b", "c")], {5: "a"}, [{1: 2}]),
        *({"Who?": value} for value in (float("nan"), float("inf"), b"a", {"a": 1}, [None], "\0")),
    ],
)
def test_anything_else_is_refused_plainly(source):
    with pytest.raises(InputError):
        read_checks(source)
