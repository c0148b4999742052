"""Public data as training domains: Wikidata's properties, and the `train` part of MQuAKE."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from factmend.engine.encoder.matcher import plain_text
from factmend.loaders.mquake import Case, read_cases
from factmend.training.domain import Domain, Kind, Question, Wordings
from factmend.training.labels import phrases

# Half of the properties are identifiers in other databases, which nobody asks for in words.
_TECHNICAL = re.compile(
    r"\bID\b|identifier|\bcode\b|URL|Wiki|Commons|propert|categor|templat", re.I
)
_PLAIN = re.compile(r"[A-Za-z][A-Za-z' -]{1,40}")
_NOUNS = ("one", "thing", "item", "entry", "place", "person", "group")


def property_names(data: Path) -> dict[str, list[str]]:
    """Each property's label, and then its aliases."""
    names = defaultdict(list)
    for file in ("property_labels.tsv.gz", "property_aliases.tsv.gz"):
        with gzip.open(data / "wikidata" / file, "rt", encoding="utf-8") as lines:
            for line in lines:
                if found := re.fullmatch(r"(P\d+)\t'(.+)'@en\n?", line):
                    names[found[1]].append(found[2].replace("\\'", "'"))
    return names


def wikidata(names: dict[str, list[str]]) -> Domain:
    domain = Domain("wikidata", {"any": Kind(_NOUNS[:4], ())})
    for number, (id, texts) in enumerate(names.items()):
        plain = [t for t in texts if _PLAIN.fullmatch(t) and not _TECHNICAL.search(t)]
        if len(plain) > 1 and not _TECHNICAL.search(texts[0]):
            lines = phrases(plain, _NOUNS[number % len(_NOUNS)]) | {"label": plain, "template": []}
            domain.relations[id] = Wordings(id, "any", "any", lines=lines)
    return domain


def train_cases(data: Path) -> list[Case]:
    ids = set(json.loads((data / "mquake" / "split.json").read_bytes())["train"])
    return [case for case in read_cases(data / "mquake" / "MQuAKE-CF-3k.json") if case.id in ids]


def mquake(data: Path, cases: list[Case]) -> Domain:
    """Its complete questions. Each relation has its own kinds, so a start stays a likely one."""
    incomplete = json.loads((data / "mquake" / "incomplete.json").read_bytes())
    domain, starts = Domain("mquake"), defaultdict(set)
    for case in cases:
        for hop in case.path:
            id, lines = hop.relation.id, {"label": [hop.relation.label] * 2, "template": []}
            domain.relations.setdefault(id, Wordings(id, id, f"{id} object", lines=lines))
            starts[f"{id} object"].add(hop.object.label)
        for edit, wording in zip(case.edits, case.wordings, strict=True):
            domain.relations[edit.relation.id].lines["template"] += filter(None, wording)
        start = case.path[0].subject.label
        starts[case.path[0].relation.id].add(start)
        path = tuple((domain.relations[hop.relation.id], False) for hop in case.path)
        for number, text in enumerate(case.questions):
            name = re.search(rf"(?<!\w){re.escape(start)}(?!\w)", text, re.IGNORECASE)
            is_complete = number not in incomplete.get(str(case.id), ())
            if name and is_complete and not re.search(r"[\[\]<>{}]", text):
                marked = f"{text[: name.start()]}<{name[0]}>{text[name.end() :]}"
                domain.questions.append(Question(marked, "", (path,)))
    domain.kinds = {id: Kind(("one",), tuple(sorted(names))) for id, names in starts.items()}
    return domain


def without(domain: Domain, ids: Collection[str], names: dict[str, list[str]]) -> Domain:
    """Without some properties: by id, and wherever a relation goes by one of their names."""
    banned = {plain_text(name) for id in ids for name in names[id]}

    def goes_by(relation: Wordings) -> bool:
        if domain.name == "mquake":
            return relation.key in ids
        labels = relation.lines["label"] + relation.lines.get("inverse", [])
        return relation.key in ids or not banned.isdisjoint(map(plain_text, labels))

    kept = {
        key: replace(r, lines=dict(r.lines))
        for key, r in domain.relations.items()
        if not goes_by(r)
    }
    for relation in kept.values():
        close = relation.lines.get("not", [])
        relation.lines["not"] = [label for label in close if plain_text(label) not in banned]
    questions = [
        Question(q.text, q.form, tuple(tuple((kept[r.key], b) for r, b in p) for p in q.paths))
        for q in domain.questions
        if all(relation.key in kept for path in q.paths for relation, _ in path)
    ]
    return Domain(domain.name, domain.kinds, kept, questions)
