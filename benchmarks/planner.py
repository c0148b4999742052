"""The encoder planner's accuracy with no LLM: on MQuAKE, 2WikiMultihopQA and new schemas.

Each row is one `factmend bench` command on SQLite. The same command resumes an interrupted run.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from factmend.evaluation import mquake, questions
from factmend.evaluation.protocol import Setting
from factmend.evaluation.selection import Selection
from factmend.loaders.questions import read_questions

SCHEMAS = Path(__file__).with_name("schemas")
STORE = "runs/planner.db"
# Those that `scripts.planner` leaves out of its first two stages.
HELD_OUT = ("P108", "P176", "P26", "P407", "P413", "P449", "P50", "P641", "P800")


def row(*cells: object) -> None:
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def on_mquake(folder: Path, part: str, held_out: Path | None) -> None:
    complete = Selection(folder / "split.json", part, folder / "incomplete.json")
    crowded = mquake.Run(folder / "MQuAKE-CF-3k.json", STORE, Setting.CROWDED, selection=complete)
    runs = {
        "`crowded`": crowded,
        "`base-graph`": replace(crowded, setting=Setting.BASE_GRAPH),
        "`crowded`, incomplete questions too": replace(
            crowded, selection=replace(complete, skip=None)
        ),
        "`crowded`, one needed fact removed": replace(crowded, remove_fact=True),
    }
    if held_out:
        new = replace(complete, relations=HELD_OUT)
        runs["`crowded`, relations never trained on"] = replace(
            crowded, planner=held_out, selection=new
        )
    row("Run", "Per case", "Per question", "Unknown", "Answered wrongly", "Calibration error")
    for name, run in runs.items():
        found = mquake.run_mquake(run).scores["all"]
        row(name, found.case, found.question, found.unknown, found.wrong, found.calibration_error)


def on_questions(name: str, facts: Path, asked: list[questions.Question]) -> None:
    result = questions.run_questions(questions.Run(facts, STORE), asked)
    groups = "; ".join(f"{group} {score}" for group, score in result.scores.items())
    row(name, groups, result.wrong, result.calibration_error)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mquake/ and 2wiki/")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--held-out", type=Path, help="planner-held-out.safetensors")
    args = parser.parse_args()
    Path(STORE).parent.mkdir(exist_ok=True)
    row("Data", "Right", "Answered wrongly", "Calibration error")
    for world in sorted((SCHEMAS / args.part).iterdir()):
        on_questions(world.name, world / "facts.csv", read_questions(world / "questions.jsonl"))
    folder = args.data / "2wiki"
    asked = questions.read_2wiki(folder / "train_500.json", folder / "split.json", args.part)
    on_questions("2Wiki", folder / "crowded.csv", asked)
    on_mquake(args.data / "mquake", args.part, args.held_out)


if __name__ == "__main__":
    main()
