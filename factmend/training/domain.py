"""Read a domain file. `domains/README.md` gives the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from factmend.errors import InputError

RULE = "---"
LITERALS = ("date", "number", "text")
LABELS = ("label", "inverse", "not")
PREDICATES = ("less", "more")
_WAYS = ("it", "ask", "count", "test")
PHRASES = (*_WAYS, "say", *(f"back {way}" for way in _WAYS), "less test", "more test")
_ORDERED = [f"{order} {what}" for order in PREDICATES for what in ("start", "holder", "test")]
PATHS = {"": 1, "count": 1, "same": 2, "other": 0} | dict.fromkeys(_ORDERED, 2)

_KIND = re.compile(r"(thing|person) (.+?) = (.+)")
_RELATION = re.compile(r"relation (\w+): (.+) -> (.+?)(, symmetric)?")
_MARKED = re.compile(r"\[([^\[\]<>{}]+)\](\d*)")
_NAME = re.compile(r"<([^<>\[\]]+)>")


@dataclass(frozen=True, slots=True)
class Kind:
    nouns: tuple[str, ...]
    names: tuple[str, ...]
    is_person: bool = False


@dataclass(eq=False, slots=True)
class Wordings:
    """A relation, and its labels and phrases by the word that opens their line."""

    key: str
    subject: str
    object: str
    is_symmetric: bool = False
    lines: dict[str, list[str]] = field(default_factory=dict)
    # Its phrases name only the kind of thing that it leads to, as "X's boats" does.
    is_vague: bool = False


# A relation, and whether it is walked from object to subject.
Move = tuple[Wordings, bool]


@dataclass(frozen=True, slots=True)
class Question:
    """A question with its marks still in it, and its plan."""

    text: str
    form: str
    paths: tuple[tuple[Move, ...], ...]


@dataclass(eq=False, slots=True)
class Domain:
    name: str
    kinds: dict[str, Kind] = field(default_factory=dict)
    relations: dict[str, Wordings] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)


def read_domain(path: Path, *, is_first_stage: bool = False) -> Domain:
    domain = Domain(path.stem)
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line == RULE and is_first_stage:
            break
        try:
            if line.strip() not in ("", RULE):
                _take(domain, line.strip())
        except ValueError as error:
            raise InputError(str(path), number, str(error)) from None
    return domain


def _take(domain: Domain, line: str) -> None:
    opening, _, rest = line.partition(": ")
    if kind := _KIND.fullmatch(line):
        nouns = tuple(kind[2].split(" | "))
        domain.kinds[nouns[0]] = Kind(nouns, tuple(kind[3].split("; ")), kind[1] == "person")
    elif relation := _RELATION.fullmatch(line):
        key, subject, object, symmetric = relation.groups()
        _require(key not in domain.relations, f"{key} is defined twice")
        _require(subject in domain.kinds, f"there is no kind {subject}")
        _require(object in (*domain.kinds, *LITERALS), f"there is no kind {object}")
        domain.relations[key] = Wordings(key, subject, object, bool(symmetric))
    elif opening == "q":
        domain.questions.append(_question(domain, rest))
    else:
        _require(opening in LABELS + PREDICATES + PHRASES, "this is no known kind of line")
        _require(bool(domain.relations), "this comes before any relation")
        texts = rest.split(" | ")
        for text in texts:
            _check_phrase(opening, text)
        list(domain.relations.values())[-1].lines.setdefault(opening, []).extend(texts)


def _check_phrase(opening: str, text: str) -> None:
    holes = (text.count("{}"), text.count("{value}"))
    wanted = (int(opening in PHRASES), int(opening.endswith("test")))
    _require(holes == wanted, f"{text!r} needs {wanted[0]} of {{}} and {wanted[1]} of {{value}}")
    _require(bool(_MARKED.search(text)) != (opening in LABELS), f"check the brackets of {text!r}")
    _require(not re.search(r"[\[\]<>]", _MARKED.sub("", text)), f"check the brackets of {text!r}")


def _question(domain: Domain, line: str) -> Question:
    text, _, plan = line.rpartition(" => ")
    form, _, steps = ("other", "", "") if plan == "other" else plan.rpartition(": ")
    _require(bool(text) and form in PATHS, "this is no known kind of plan")
    paths = tuple(_path(domain, path) for path in steps.split(" | ") if path)
    _require(len(paths) == PATHS[form], f"the plan needs {PATHS[form]} path(s)")
    _require(not paths or len(_NAME.findall(text)) == len(paths), "each path needs one <name>")
    _require(not re.search(r"[\[\]<>]", _NAME.sub("", _MARKED.sub("", text))), "check the brackets")
    marks = _MARKED.findall(text)
    marked = {int(digit) for _, digits in marks for digit in digits or "0"}
    longest = max(map(len, paths), default=0)
    _require(marked == set(range(1, longest + 1)), f"mark the words of steps 1 to {longest}")
    return Question(text, form, paths)


def _path(domain: Domain, text: str) -> tuple[Move, ...]:
    moves: list[Move] = []
    for key in [] if text == "-" else text.split(", "):
        _require(key.lstrip("~") in domain.relations, f"there is no relation {key}")
        moves.append((domain.relations[key.lstrip("~")], key.startswith("~")))
        if len(moves) > 1:
            reached, needed = ends(moves[-2])[1], ends(moves[-1])[0]
            _require(reached == needed, f"{key} goes on from a {needed}, not from a {reached}")
    return tuple(moves)


def ends(move: Move) -> tuple[str, str]:
    """The kinds that a move leads from and to."""
    relation, backward = move
    return (relation.object, relation.subject) if backward else (relation.subject, relation.object)


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise ValueError(cause)
