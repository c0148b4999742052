"""Write the stand-in files, and score each as `factmend bench edits` does, with no LLM."""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.edit_sets.banks import from_mquake, written
from benchmarks.edit_sets.shapes import SHAPES, records
from factmend.evaluation.edits import MEASURES, Run, run_edits


def files(data: Path, part: str, count: int, folder: Path, seed: int = 0) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for source, bank in (("mquake", from_mquake), ("written", written)):
        for shape in SHAPES:
            name = f"{part}-{source}-{shape}-{count}-{seed}"
            rng = random.Random(name)
            file = folder / f"{name}.json"
            file.write_text(json.dumps(records(shape, bank(data, part, rng), count, rng), indent=1))
            yield file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds MQuAKE's files")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--folder", type=Path, default=Path("runs/edit-sets"))
    args = parser.parse_args()
    print("| File |", " | ".join(MEASURES), "|")
    for file in files(args.data, args.part, args.cases, args.folder):
        scores = run_edits(Run(file)).scores
        print("|", file.stem, "|", " | ".join(str(scores[m]) for m in MEASURES), "|", flush=True)


if __name__ == "__main__":
    main()
