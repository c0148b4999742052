"""Train a scope detector, and measure it on subjects that were held out."""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from factmend.errors import FactmendError
from factmend.graph.batch import Progress
from factmend.retrieval.scope import RADIUS, ScopeDetector
from factmend.training.scope import folder, trial
from factmend.training.scope.batches import Families
from factmend.training.scope.edits import Edit, Neighbours

MIN_SUBJECTS = 10
# A fifth of the subjects is held out, up to so many.
MAX_HELD_OUT = 900
BANK = 3000


@dataclass(frozen=True, slots=True)
class DetectorTraining:
    """The scores are for `questions`, counted by kind, against a bank of `bank` edits."""

    path: Path
    trained_on: int
    held_out: int
    bank: int
    questions: dict[str, int]
    stage_one: trial.Score
    both_stages: trial.Score


@dataclass(frozen=True, slots=True)
class Split:
    """The first three share no subject. The bank lacks a quarter of those that are held out."""

    training: list[Edit]
    tuning: list[Edit]
    testing: list[Edit]
    bank: list[Edit]


def split(edits: Sequence[Edit], rng: random.Random) -> Split:
    subjects = sorted({edit.slot[0] for edit in edits})
    if len(subjects) < MIN_SUBJECTS:
        raise FactmendError(
            f"A scope detector needs edits of at least {MIN_SUBJECTS} subjects, not "
            f"{len(subjects)}: give a file of more edits and their questions with --data."
        )
    held = rng.sample(subjects, min(len(subjects) // 5, MAX_HELD_OUT))
    places = {subject: at for at, subject in enumerate(held)}
    parts = Split([], [], [], [])
    for edit in edits:
        if (at := places.get(edit.slot[0])) is None:
            parts.training.append(edit)
            continue
        (parts.tuning if at % 3 == 2 else parts.testing).append(edit)
        if at % 4 != 1:
            parts.bank.append(edit)
    del parts.bank[BANK:]
    room = min(BANK - len(parts.bank), len(parts.training))
    parts.bank.extend(rng.sample(parts.training, room))
    return parts


def train_detector(
    edits: Sequence[Edit],
    output: Path,
    *,
    base: str | None,
    steps: int,
    seed: int,
    progress: Progress | None,
) -> DetectorTraining:
    rng = random.Random(seed)
    parts = split(edits, rng)
    folder.check(output)
    near, held = Neighbours(edits, rng), parts.tuning + parts.testing
    tuning, testing = (
        trial.probes(part[: 2 * MAX_HELD_OUT], parts.bank, near, rng)
        for part in (parts.tuning, parts.testing)
    )
    families = Families(parts.training, {edit.slot[0] for edit in held}, rng)

    def watch(stage: str) -> Callable[[int], None]:
        return lambda step: progress(stage, step, steps) if progress else None

    import torch

    from factmend.training.scope import stages

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        one, two = stages.bi_encoder(base), stages.cross_encoder(base)
    stages.fit(
        one, lambda: stages.distance_loss(one, families), stages.BI_RATE, steps, watch("Stage one")
    )
    stages.fit(
        two,
        lambda: stages.pair_loss(two, families, rng),
        stages.CROSS_RATE,
        steps,
        watch("Stage two"),
    )

    watch("Measuring")(steps)
    detector, sentences = ScopeDetector(one, two), [edit.sentence for edit in parts.bank]
    bank = detector.vectors(sentences)
    # The radius is fixed, so the vectors are stretched until the best one falls on it.
    stretch = math.sqrt(RADIUS / trial.best_radius(detector, bank, tuning))
    one.model.config.scope_length *= stretch
    done = DetectorTraining(
        output,
        len(parts.training),
        len(held),
        len(sentences),
        dict(sorted(Counter(probe.kind for probe in testing).items())),
        *trial.scores(detector, sentences, bank * stretch, testing),
    )
    report = {name: value for name, value in asdict(done).items() if name != "path"}
    folder.write(output, one, two, report | {"base": base, "steps": steps, "seed": seed})
    return done
