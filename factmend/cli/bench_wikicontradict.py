"""The benchmark of passages that contradict each other."""

from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from factmend.cli.bench_spellings import listed
from factmend.cli.options import Json, Llm
from factmend.cli.output import print_json, print_lines, print_note, printing_aside
from factmend.errors import FactmendError
from factmend.evaluation.scoring import Accuracy
from factmend.evaluation.wikicontradict.choice import CONTROLS, Part, choose, doubt_about
from factmend.evaluation.wikicontradict.grading import Grade
from factmend.evaluation.wikicontradict.prompting import PROMPTS
from factmend.evaluation.wikicontradict.report import Report, report
from factmend.evaluation.wikicontradict.responses import LLM, METHOD, read_responses
from factmend.evaluation.wikicontradict.running import Run, respond
from factmend.loaders.wikicontradict import Row, read_rows

_TITLES = {f"prompt {n}": f"Prompt {n}: {about[0]}" for n, about in PROMPTS.items()}


class Half(StrEnum):
    PROMPTS = LLM
    OURS = METHOD


def wikicontradict(
    data: Annotated[Path, Option(help="The authors' CSV, or questions.jsonl.")],
    llm: Llm = None,
    reader: Annotated[
        str | None, Option(metavar="MODEL", help="Our method's reader: a model, a folder or llm.")
    ] = None,
    only: Annotated[Half | None, Option(help="Run just the prompts, or just our method.")] = None,
    prompt: Annotated[
        list[str] | None, Option(metavar="N", help="The prompts to ask, such as 4,5; else all.")
    ] = None,
    part: Annotated[Part, Option(help="The 50 tuning questions, the others, or all.")] = Part.ALL,
    limit: Annotated[int | None, Option(min=1, help="Ask a sample of at most so many.")] = None,
    seed: Annotated[int, Option(help="Picks the sample.")] = 0,
    max_tokens: Annotated[int, Option(min=1, help="The longest reply to a prompt.")] = 250,
    batch: Annotated[int, Option(min=1, help="How many questions to ask between saves.")] = 16,
    output: Annotated[Path, Option(help="The responses' file.")] = Path("runs/wikicontradict.json"),
    restart: Annotated[bool, Option("--restart", help="Do not resume; begin again.")] = False,
    json: Json = False,
) -> None:
    """Ask WikiContradict's five prompts of an LLM, and its questions of our method."""
    numbers = set(listed(prompt))
    if not numbers <= set(map(str, PROMPTS)):
        raise FactmendError("The prompts are numbered from 1 to 5: write --prompt 4,5, say.")
    if numbers and only is Half.OURS:
        raise FactmendError("--only method asks no --prompt: leave one out.")
    wants_prompts = only is Half.PROMPTS or (only is None and bool(llm or numbers))
    prompts = tuple(n for n in PROMPTS if wants_prompts and (not numbers or str(n) in numbers))
    run = Run(output, llm, prompts, only is not Half.PROMPTS, reader, max_tokens, batch, restart)
    rows = read_rows(data)
    asked = _chosen(rows, part, limit, seed)
    with printing_aside():
        responses = respond(run, asked, rows, lambda n: print_note(f"{n} of {len(asked)} asked"))
    _print(report(asked, responses), json)
    print_note(f"The responses are in {output}.")


def score_responses(data: str, responses: Path, part: str | None, as_json: bool) -> None:
    if part not in (None, *Part):
        raise FactmendError(f"WikiContradict has no part {part!r}: choose {', '.join(Part)}.")
    rows = _chosen(read_rows(data), Part(part or Part.ALL))
    _print(report(rows, read_responses(responses)), as_json)


def _chosen(rows: list[Row], part: Part, limit: int | None = None, seed: int = 0) -> list[Row]:
    chosen = choose(rows, part, limit, seed)
    if part is not Part.ALL and (doubt := doubt_about(rows)):
        print_note(f"Warning: {doubt}")
    return chosen


def _print(found: Report, as_json: bool) -> None:
    if as_json:
        print_json(asdict(found))
    else:
        print_lines(_lines(found))


def _lines(found: Report) -> Iterator[str]:
    yield f"{found.questions:,} questions, graded automatically, with 95% intervals"
    if found.unanswered:
        yield f"Not answered, and so not scored: {found.unanswered:,} more."
    for half, settings in found.settings.items():
        if isinstance(settings, dict):
            yield f"The {half}: {', '.join(f'{name} {v}' for name, v in settings.items())}"
    for system, groups in found.grades.items():
        rows = {group: list(shares.values()) for group, shares in groups.items()}
        yield from _table(_TITLES.get(system, "Our method"), list(Grade), rows)
    if found.strict:
        rows = {group: [found.conflicts[group], share] for group, share in found.strict.items()}
        yield from _table("Our method, strictly", ["status conflict", "and both right"], rows)
    for kind, shares in found.false_alarms.items():
        rows = {group: [share] for group, share in shares.items() if "passage" not in group}
        yield from _table(f"Control: {CONTROLS[kind]}", ["false alarms"], rows)


def _table(title: str, columns: list[str], rows: dict[str, list[Accuracy]]) -> Iterator[str]:
    yield from ("", title, f"  {'':12} {'n':>5}  {''.join(f'{c:25}' for c in columns)}".rstrip())
    for group, shares in rows.items():
        cells = (f"{s.accuracy:6.1%} ({100 * s.low:.1f} to {100 * s.high:.1f})" for s in shares)
        yield f"  {group:12} {shares[0].total:5}  {''.join(f'{c:25}' for c in cells)}".rstrip()
