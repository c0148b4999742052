"""The commands that read a benchmark's data and load no model."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from factmend.cli.bench import DATA_HELP, DatasetName, Part, Seed, Skip, Split
from factmend.cli.bench_report import score_lines, some_ids
from factmend.cli.bench_spellings import edit_count
from factmend.cli.bench_wikicontradict import score_responses
from factmend.cli.options import Json
from factmend.cli.output import print_json, print_lines, print_note
from factmend.errors import FactmendError
from factmend.evaluation import audit as auditing
from factmend.evaluation import hotpotqa_scoring
from factmend.evaluation.data_sets import Benchmark, benchmark_of
from factmend.evaluation.protocol import EditBank
from factmend.evaluation.rescoring import rescore
from factmend.evaluation.selection import Selection
from factmend.loaders.mquake import read_cases
from factmend.loaders.remastered import locate
from factmend.loaders.textfile import located

Data = Annotated[str, Argument(metavar="DATA", help=DATA_HELP)]

_FAULTS = {
    "unedited_contaminated": "Unedited cases whose path an edit changes",
    "edited_contaminated": "Edited cases whose path another edit changes",
    "conflicting": "Cases with an edit that another edit contradicts",
    "duplicate": "Cases that repeat an earlier one",
    "incomplete": "Cases with a question that seems to leave out a hop",
}


def score(
    data: Annotated[
        str, Argument(metavar="DATA", help=f"{DATA_HELP} Or HotpotQA's or WikiContradict's file.")
    ],
    raw_answers: Annotated[
        Path, Argument(metavar="RAW_ANSWERS", help="A JSON file of answers to that data.")
    ],
    edit_num: Annotated[
        str | None,
        Option(metavar="N", help="How many cases were edited: checks the marks, picks the groups."),
    ] = None,
    seed: Seed = 100,
    split: Split = None,
    part: Part = None,
    skip: Skip = None,
    dataset_name: DatasetName = None,
    json: Json = False,
) -> None:
    """Score anyone's answers to MQuAKE, HotpotQA or WikiContradict, as the data's shape says."""
    benchmark = benchmark_of(data)
    if benchmark is not Benchmark.MQUAKE:
        given = {"edit-num": edit_num, "split": split, "skip": skip, "dataset-name": dataset_name}
        given["part"] = part if benchmark is Benchmark.HOTPOTQA else None
        if unused := [name for name, value in given.items() if value is not None]:
            raise FactmendError(f"--{unused[0]} does not apply to {benchmark}: leave it out.")
        if benchmark is Benchmark.HOTPOTQA:
            _score_hotpotqa(located(data), raw_answers, json)
        else:
            score_responses(data, raw_answers, part, json)
        return
    count = None if edit_num is None else edit_count(edit_num)
    cases = list(read_cases(locate(data, dataset_name)[0]))
    if edit_num is not None and count is None:
        count = EditBank(cases, None, seed).edit_num
    found = rescore(cases, raw_answers, Selection(split, part, skip), count, seed)
    if json:
        print_json(asdict(found))
        return
    print_lines(score_lines(found.scores))
    if found.missing_cases:
        print_lines(["", f"Not answered, and so not scored: {found.missing_cases:,} cases."])
    for warning in found.warnings:
        print_note(f"Warning: {warning}")


def _score_hotpotqa(data: Path, predictions: Path, as_json: bool) -> None:
    scores = hotpotqa_scoring.score_file(data, predictions)
    if as_json:
        print_json(asdict(scores))
    else:
        print_lines(hotpotqa_scoring.score_lines(scores))


def audit(
    data: Data,
    edit_num: Annotated[str, Option(metavar="N", help="How many cases are edited.")] = "all",
    seed: Seed = 100,
    dataset_name: DatasetName = None,
    json: Json = False,
) -> None:
    """Count and list an MQuAKE file's contaminated, conflicting, duplicate and incomplete cases."""
    count = edit_count(edit_num)
    found = auditing.audit(list(read_cases(locate(data, dataset_name)[0])), count, seed)
    if json:
        print_json(asdict(found))
    else:
        print_lines(_audit_lines(found))


def _audit_lines(found: auditing.Audit) -> Iterator[str]:
    picked = "the file's labels" if found.seed is None else f"seed {found.seed}"
    yield f"{found.cases:,} cases, {found.edited:,} of them edited, by {picked}"
    for fault, ids in found.case_ids.items():
        yield f"{_FAULTS[fault]}: {len(ids):,}"
        if ids:
            yield f"  {some_ids(ids)}"
    yield f"Such questions, by a rough rule: {len(found.incomplete_questions):,}"
    yield "--json lists every case, slot and question."
