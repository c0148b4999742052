"""CounterFact, EasyEdit's and KnowEdit's files, and ZsRE: single edits, named only by a wording."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from factmend.errors import InputError
from factmend.graph.names import derived_id, normalise, relation_words
from factmend.graph.rows import AnyRow, EntityRow, Name, Notice, Op, RelationRow, Row
from factmend.graph.values import as_literal
from factmend.loaders.mquake_field import Field
from factmend.loaders.wordings import is_question, label_of, template_of

Objects = Iterable[tuple[int, Mapping[str, object]]]

LINES_NAMED = 5

# What the authors' code writes where a case has no true answer.
_NO_ANSWER = "<|endoftext|>"
_NEW = ("target_new", "alt")
_TRUE = ("target_true", "ground_truth", "answers")
_REWORDED = (
    *("paraphrase_prompts", "rephrase", "rephrase_prompt", "rephrase_prompts"),
    "rephrased_prompt",
)
_UNRELATED = ("neighborhood_prompts", "locality_prompt", "locality_prompts", "loc", "locality")


@dataclass(frozen=True, slots=True)
class Case:
    """One edit. `new` and `true` hold an answer and then its other spellings, or nothing.

    `template` is empty if the prompt does not name the subject, which it spells as `spelling`.
    `rewordings` and `unrelated` are prompts for scoring, and no row is made from them.
    """

    line: int
    subject: str
    prompt: str
    template: str
    spelling: str
    relation_id: str
    new: tuple[Name, ...]
    true: tuple[Name, ...]
    rewordings: tuple[str, ...]
    unrelated: tuple[str, ...]


def is_case(record: Mapping[str, object]) -> bool:
    """Whether a JSON object is meant as a case. Ask MQuAKE's loader first."""
    keys = record.keys()
    return "requested_rewrite" in keys or (
        not keys.isdisjoint(("prompt", "src"))
        and not keys.isdisjoint((*_NEW, *_TRUE))
        and keys.isdisjoint(("object", "object_id"))
    )


def case_rows(objects: Objects, file_name: str, edits: bool) -> Iterator[AnyRow]:
    """The new targets as edits, or else the true ones, of JSON objects with their lines."""
    return rows_of(read_cases(objects, file_name), file_name, edits)


def read_cases(objects: Objects, file: str) -> list[Case]:
    """An object with several rewrites gives a case for each."""
    return [case for line, record in objects for case in _cases(_Part(record, "", file, line))]


def rows_of(cases: Sequence[Case], file: str, edits: bool) -> Iterator[AnyRow]:
    """Each relation with all its wordings, and then the facts."""
    target = "new" if edits else "true"
    usable = [case for case in cases if case.template and getattr(case, target)]
    faults = {
        f"no {target} answer": [case.line for case in cases if not getattr(case, target)],
        "a prompt that does not name its subject": [c.line for c in cases if not c.template],
    }
    if cases and not usable:
        fault, lines = max(faults.items(), key=lambda item: len(item[1]))
        remedy = "use apply for its edits" if cases[0].new and cases[0].template else "mend them"
        raise InputError(file, lines[0], f"the cases have {fault}; {remedy}.")
    for fault, lines in faults.items():
        if lines:
            named = ", ".join(map(str, lines[:LINES_NAMED])) + ", …" * (len(lines) > LINES_NAMED)
            yield Notice(f"{file}: left out {len(lines):,} with {fault}, on line {named}.")
    relations = _relations(usable, file)
    yield from relations.values()
    shared = _shared_names(cases)
    for case in usable:
        name = normalise(case.subject)
        # Subjects have no ids, so one that is named like several targets is none of them.
        subject = Name(case.subject, derived_id(name) if name in shared else "")
        if normalise(case.spelling) != name:
            yield EntityRow(subject, (case.spelling,), file, case.line)
        value = getattr(case, target)[0]
        yield Row(
            subject,
            relations[relation_key(case)].name,
            value if value.id else as_literal(value.label) or value,
            Op.SET if edits else None,
            file=file,
            line=case.line,
        )


def relation_key(case: Case) -> str:
    """Equal for the cases of one relation."""
    return case.relation_id or derived_id(relation_words(label_of(case.template)))


def _relations(cases: Sequence[Case], file: str) -> dict[str, RelationRow]:
    groups: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        groups[relation_key(case)].append(case)
    rows = {}
    for key, group in groups.items():
        templates = tuple(dict.fromkeys(case.template for case in group))
        # Of several wordings, one with a noun for the relation reads best.
        best = min(templates, key=lambda text: (text.startswith("{}"), "{}" in label_of(text)))
        ordered = (best, *templates)
        rows[key] = RelationRow(
            Name(label_of(best), group[0].relation_id),
            templates,
            question=next(filter(is_question, ordered), ""),
            statement=next((text for text in ordered if not is_question(text)), ""),
            file=file,
            line=group[0].line,
        )
    return rows


def _shared_names(cases: Sequence[Case]) -> set[str]:
    ids: defaultdict[str, set[str]] = defaultdict(set)
    for case in cases:
        for target in (*case.new[:1], *case.true[:1]):
            ids[normalise(target.label)].add(target.id)
    return {name for name, found in ids.items() if len(found - {""}) > 1}


class _Part(Field):
    def error(self, problem: str) -> InputError:
        return InputError(self.file, self.line, f"in this editing case, {self.name} {problem}.")

    def part(self, *keys: str) -> "_Part":
        """Under the first of the keys that it has. Its value is None if there is none."""
        if not isinstance(self.value, Mapping):
            raise self.error("must be an object")
        key = next(filter(self.has, keys), keys[0])
        name = f"{self.name}.{key}" if self.name else key
        return _Part(self.value.get(key), name, self.file, self.line)

    def needed(self, *keys: str) -> "_Part":
        if (part := self.part(*keys)).value is None:
            raise part.error("is missing")
        return part

    def leaves(self) -> Iterator["_Part"]:
        """Itself, or all that is in its lists, however they are nested."""
        if isinstance(self.value, list):
            for item in self.items():
                yield from _Part(*item).leaves()
        elif self.value is not None:
            yield self


def _cases(record: _Part) -> Iterator[Case]:
    is_nested = record.has("requested_rewrite")
    rewrites = list(record.part("requested_rewrite").leaves()) if is_nested else [record]
    if not rewrites:
        raise record.part("requested_rewrite").error("is empty")
    for rewrite in rewrites:
        subject = rewrite.needed("subject").text()
        prompt = rewrite.needed("prompt", "src").filled_text()
        found: tuple[str, str] | None
        if is_nested and prompt.count("{}") == 1:
            # These are written for str.format, which takes a doubled brace for one.
            parts = (part.replace("{{", "{").replace("}}", "}") for part in prompt.split("{}"))
            found = "{}".join(part.replace("{}", "{ }") for part in parts), subject
        else:
            found = template_of(prompt, subject) if subject else None
        template, spelling = found if found and subject else ("", subject)
        if not any(map(rewrite.has, (*_NEW, *_TRUE))):
            raise rewrite.part("alt" if rewrite.has("src") else "target_new").error("is missing")
        relation = rewrite.part("relation_id")
        yield Case(
            record.line,
            subject,
            template.replace("{}", spelling) or prompt,
            template,
            spelling,
            "" if relation.value is None else relation.text(),
            _answers(rewrite.part(*_NEW)),
            _answers(rewrite.part(*_TRUE)),
            # Such prompts of a case with several rewrites are of no one of them.
            _prompts(record, _REWORDED) if len(rewrites) == 1 else (),
            _prompts(record, _UNRELATED),
        )


def _answers(part: _Part) -> tuple[Name, ...]:
    names = []
    for leaf in part.leaves():
        if isinstance(leaf.value, Mapping):
            id = leaf.part("id").text() if leaf.has("id") else ""
            names.append(Name(leaf.needed("str").text(), id))
        else:
            names.append(Name(leaf.text()))
    return tuple(name for name in names if name.label not in ("", _NO_ANSWER))


def _prompts(record: _Part, keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for key in keys for text in _texts(record.part(key)) if text))


def _texts(part: _Part) -> Iterator[str]:
    """KnowEdit's are objects with a `prompt`, listed under the name of their kind."""
    for leaf in part.leaves():
        if isinstance(leaf.value, Mapping):
            for key in ("prompt",) if "prompt" in leaf.value else leaf.value:
                yield from _texts(leaf.part(key))
        elif isinstance(leaf.value, str):
            yield leaf.text()
