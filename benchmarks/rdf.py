"""Questions in plain words on two real RDF files, with no LLM.

The questions are model-written, and were fixed before any was tried. An answer is right if it has
exactly the expected values. The files are not in the repository: see docs/rdf.md.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import factmend

QUESTIONS = Path(__file__).with_name("rdf_questions.csv")
_Q42 = "rdf/wikidata_Q42.ttl"
_LABELS, _ALIASES = (f"wikidata/property_{kind}.tsv.gz" for kind in ("labels", "aliases"))
# A title, the questions' file, and what is loaded in which order.
RUNS = (
    ("DBpedia", "dbpedia", ["rdf/dbpedia_125_entities.nt"]),
    ("Q42, then labels", "wikidata", [_Q42, _LABELS]),
    ("Q42, then labels and aliases", "wikidata", [_Q42, _LABELS, _ALIASES]),
    ("Labels and aliases, then Q42", "wikidata", [_LABELS, _ALIASES, _Q42]),
)


def run(paths: list[Path], expected: dict[str, set[str]]) -> list[str]:
    """A line for each question that is not answered rightly."""
    with tempfile.TemporaryDirectory() as folder, factmend.connect(Path(folder, "rdf.db")) as kb:
        for path in paths:
            kb.load(path)
        answers = kb.ask_many(list(expected))
    return [
        f"{question} {answer.status}: {', '.join(answer.values)[:60]}"
        f" [{', '.join(dict.fromkeys(str(hop.relation) for hop in answer.hops))}]"
        for (question, values), answer in zip(expected.items(), answers, strict=True)
        if set(answer.values) != values
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has rdf/ and wikidata/")
    data = parser.parse_args().data
    with QUESTIONS.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    for title, file, paths in RUNS:
        expected = {r["question"]: set(r["answers"].split("|")) for r in rows if r["file"] == file}
        misses = run([data / path for path in paths], expected)
        print(f"{title}: {len(expected) - len(misses)} of {len(expected)} right")
        print(*(f"  {miss}\n" for miss in misses), sep="", end="")


if __name__ == "__main__":
    main()
