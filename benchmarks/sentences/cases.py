"""MQuAKE's edits, reworded. Its own templates give each one's subject and value."""

import json
import random
import re
from pathlib import Path
from typing import NamedTuple

import factmend

HERE = Path(__file__).parent
PACKAGE = Path(factmend.__file__).parent


class Case(NamedTuple):
    subject: str
    relation: str
    value: str
    sentence: str
    # Those that name the subject.
    questions: tuple[str, ...]


def read_cases(folder: Path, parity: int, seed: int) -> list[Case]:
    """One for each slot among the records with even or odd places, in a seeded order."""
    patterns = [
        (id, re.compile(re.escape(text).replace(r"\[X\]", "(.+)").replace("__", "(.+)")))
        for id, text in sorted(_templates(folder).items(), key=lambda pair: -len(pair[1]))
    ]
    records = json.loads((folder / "scope-detector-train.json").read_text("utf-8"))[parity::2]
    random.Random(seed).shuffle(records)
    cases: dict[tuple[str, str], Case] = {}
    for record in records:
        id, found = next((id, m) for id, p in patterns if (m := p.fullmatch(record["edit"])))
        subject, value = found.groups()
        named = tuple(dict.fromkeys(text for text in record["questions"] if subject in text))
        cases.setdefault((subject, id), Case(subject, id, value, record["edit"], named))
    return list(cases.values())


def reworded(cases: list[Case], wordings: dict[str, list[str]], seed: int) -> list[Case]:
    choose = random.Random(seed).choice
    return [
        case._replace(sentence=choose(wordings[case.relation]).format(s=case.subject, o=case.value))
        for case in cases
    ]


def fitted_on() -> list[str]:
    """The development wordings, from which `scripts.likeness` takes its weights."""
    ours = json.loads((HERE / "wordings-dev.json").read_text("utf-8"))
    lines = (HERE.parent / "edit_sets" / "dev.txt").read_text("utf-8").splitlines()
    theirs = [text for line in lines for text in line.split(" | ")]
    return [*(text.format(s="{}", o="") for some in ours.values() for text in some), *theirs]


def unseen(wordings: dict[str, list[str]], folder: Path, also: list[str]) -> dict[str, list[str]]:
    """Less MQuAKE's templates, the phrases of the planner's training, the code's, and `also`."""
    seen = {_frame(text.replace("[X]", "{}")) for text in _templates(folder).values()}
    seen.update(map(_frame, also))
    for file in (PACKAGE / "training" / "domains").glob("*.txt"):
        for line in file.read_text("utf-8").splitlines():
            seen.update(map(_frame, line.partition(": ")[2].split("|")))
    code = " ".join(file.read_text("utf-8") for file in PACKAGE.rglob("*.py")).lower()

    def is_new(text: str) -> bool:
        as_code = text.lower().rstrip(".").replace("{s}", "{}").replace("{o}", "").strip()
        return (
            _frame(text.replace("{s}", "{}").replace("{o}", "")) not in seen and as_code not in code
        )

    return {id: list(filter(is_new, texts)) for id, texts in wordings.items()}


def _templates(folder: Path) -> dict[str, str]:
    templates: dict[str, str] = json.loads((folder / "cloze_templates.json").read_text("utf-8"))
    return templates


def _frame(text: str) -> str:
    """Its words, less an "is" at either end: training has "the owner of {}" as a phrase."""
    words = re.findall(r"\{\}|[a-z]+", text.lower().replace("{value}", ""))
    return " ".join(words).removeprefix("is ").removesuffix(" is")
