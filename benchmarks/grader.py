"""How often WikiContradict's automatic grader agrees with the authors' annotators.

python -m benchmarks.grader DATA [--tuning]

DATA is the folder that holds wikicontradict/human_verdicts.json, or that file.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from factmend.evaluation.scoring import accuracy
from factmend.evaluation.wikicontradict.grading import Grade, grade
from factmend.evaluation.wikicontradict.prompting import PROMPTS
from factmend.loaders.wikicontradict import Row

# The rules were written from these models' responses, and from no other's.
TUNED_ON = ("llama-3-70b-instruct", "mistral-7b-instruct-v0-2")


class Judged(NamedTuple):
    model: str
    prompt: int
    row: Row
    response: str
    human: Grade
    ours: Grade


def judged(path: Path, tuning: bool) -> Iterator[Judged]:
    for model, records in json.loads(path.read_bytes()).items():
        for record in records if (model in TUNED_ON) == tuning else ():
            row = Row(
                record["question1"],
                (record["question1_context1"], record["question1_context2"]),
                (record["question1_answer1"], record["question1_answer2"]),
            )
            for prompt in PROMPTS:
                # The file numbers the prompts from 0.
                name = f"ModelAnswer_prompt_{prompt - 1}"
                human = Grade(record[f"{name}_humanEval"].strip().lower())
                yield Judged(
                    model, prompt, row, record[name], human, grade(row, record[name], prompt)
                )


def agreement(found: Sequence[Judged]) -> str:
    """Responses to one question go right or wrong together, and the interval allows for that."""
    by_question = defaultdict(list)
    for one in found:
        by_question[one.row.key].append(one.human is one.ours)
    return str(accuracy(list(by_question.values())))


def commonest(found: Sequence[Judged]) -> float:
    """The agreement of a grader that gives each prompt's commonest verdict, unread."""
    verdicts = (Counter(one.human for one in found if one.prompt == n) for n in PROMPTS)
    return sum(max(counts.values(), default=0) for counts in verdicts) / len(found)


def lines(found: Sequence[Judged]) -> Iterator[str]:
    for model in dict.fromkeys(one.model for one in found):
        yield f"{model:28}{agreement([one for one in found if one.model == model])}"
    groups = {"all prompts": tuple(PROMPTS), **{f"prompt {n}": (n,) for n in PROMPTS}}
    for name, numbers in {**groups, "prompts 4 and 5": (4, 5)}.items():
        group = [one for one in found if one.prompt in numbers]
        yield f"\n{name}: {agreement(group)}; the commonest verdict alone {commonest(group):.1%}"
        counts = Counter((one.human, one.ours) for one in group)
        yield f"  {'people, down; grader, across':28}{''.join(f'{ours:>19}' for ours in Grade)}"
        for human in Grade:
            yield f"  {human:28}{''.join(f'{counts[human, ours]:19}' for ours in Grade)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="the models that it was tuned on")
    options = parser.parse_args()
    name = "human_verdicts.json"
    places = (options.data, options.data / name, options.data / "wikicontradict" / name)
    if not (path := next(filter(Path.is_file, places), None)):
        parser.error(f"there is no {name} in {options.data}")
    print("\n".join(lines(list(judged(path, options.tuning)))))


if __name__ == "__main__":
    main()
