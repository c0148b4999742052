"""The near-name linker among a million generated names, on SQLite.

The names share their first names and surnames, so most have close neighbours.
"""

import argparse
import csv
import os
import random
import string
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

import factmend
from factmend.graph.names import fold
from factmend.graph.view import View
from factmend.retrieval.letters import letter_vectors
from factmend.retrieval.linker import NearLinker, link_by_name

T = TypeVar("T")

FIRST_NAMES = """James Mary Robert Patricia John Jennifer Michael Linda David Elizabeth William
Barbara Richard Susan Joseph Jessica Thomas Sarah Charles Karen Daniel Daniela Eric Erica Mara Maria
Mario Priya Anil Sanjay Deepa Rahul Lakshmi Ahmed Fatima Omar Layla Hassan Yusuf Amina Wei Xiaoming
Hiroshi Yuki Kenji Sakura Minjun Olga Dmitri Natalia Sergei Tatiana Ivan Lars Ingrid Astrid Henrik
Freya Pierre Camille Amélie François Giovanni Francesca Matteo Chiara Carlos Lucía Javier Isabel
Mateo Sofia Kwame Chinedu Ngozi Thabo Zanele Katarzyna Piotr Agnieszka Tomasz Wolfgang Ursula Klaus
Greta Siobhan Declan Niamh Ada Idris Zoë Anthony Margaret Andrew Dorothy Joshua Rebecca Kenneth
Stephanie Timothy Catherine Gregory Samantha Benjamin Victoria Nicholas Christine Jonathan Rachel
Paul Paula Mark Anna Emma Noah Oliver Charlotte Henry Alice George Helen Edward Julia Julian"""
SURNAMES = """Smith Johnson Williams Brown Jones Garcia Miller Davis Rodriguez Martinez Hernandez
Lopez Gonzalez Wilson Anderson Taylor Moore Jackson Martin Lee Thompson White Harris Clark Lewis
Robinson Walker Young Nguyen Patel Nair Sharma Singh Kumar Wang Zhang Chen Tanaka Suzuki Kim Park
Müller Schmidt Fischer Voss Rossi Ferrari Dubois Moreau Silva Santos Okafor Mensah Ivanov Novak"""
STEMS = """Ash Black Brad Brook Cald Carl Chad Crom Dun East Fair Fern Gold Green Hal Hart Haw Holm
Kings Lang Lind Mar Mid Mor North Oak Pen Rad Red Rosen Roth Sand Shel Stan Stein Thorn Wake Wester
Whit Win Wood Berg Dahl Eken Fors Hag Nord Sjo Strand Ander Peter Niko Kowal Jan Wisn Lewan Kamin
Petr Volk Sokol Kuzn Moroz Pavl Bern Castel Mont Ricc Bell Fontan Lomb Esposi Valent Yama Naka Mori
Fuji Taka Matsu Kawa Hashi Rama Krishna Venka Chandra Bala Gopal Abdul Rahm Karim Ade Ola Oko Nwa"""
JOINTS = ("", "", "en", "er", "ing", "el", "an", "o", "is")
ENDINGS = """ton ford ley wood field worth bury well ham wick by man son sen berg strom qvist gren
ski wicz ov enko ini etti ucci ez escu moto mura gawa nathan swamy zadeh poulos dale more"""
TRADES = "Holdings Logistics Foods Systems Partners Energy Textiles Press Motors Insurance"
PLACES = "Harbour Valley Bridge Heights Springs Junction Castle Island Abbey Airport"
SLIPS = ("dropped", "doubled", "added", "replaced", "swapped")
FILLER = ("kind", "thing")


def generated_names(chance: random.Random) -> Iterator[str]:
    """Distinct names: people, firms, places, single words, and names with a qualifier."""
    firsts, trades, places = FIRST_NAMES.split(), TRADES.split(), PLACES.split()
    coined = sorted({s + j + e for s in STEMS.split() for j in JOINTS for e in ENDINGS.split()})
    chance.shuffle(coined)
    surnames = SURNAMES.split() + coined
    # A few surnames are very common, and most are rare.
    weights = list(accumulate(1 / (rank + 50) for rank in range(len(surnames))))
    shapes = ["{0} {2}"] * 12 + ["{0} {1} {2}", "{0} {2}-{3}", "{2} {4}", "{2} {5}", "{2}"]
    shapes += ["{2} & {3} {4}", "{0} {2} (footballer)"]
    seen = set()
    while True:
        parts = (*chance.choices(firsts, k=2), *chance.choices(surnames, cum_weights=weights, k=2))
        name = chance.choice(shapes).format(*parts, chance.choice(trades), chance.choice(places))
        if (key := fold(name.partition(" (")[0])) not in seen:
            seen.add(key)
            yield name


def misspelled(name: str, slip: str, chance: random.Random) -> str:
    """With one slip at any letter, the first and last too. A new letter is any of the 26."""
    while True:
        at = chance.choice([at for at, letter in enumerate(name) if letter.isalpha()])
        before, letter, after = name[:at], name[at], name[at + 1 :]
        new = chance.choice(string.ascii_lowercase)
        written = {
            "dropped": before + after,
            "doubled": before + letter * 2 + after,
            "added": before + chance.choice((new + letter, letter + new)) + after,
            "replaced": before + new + after,
            "swapped": before + after[0] + letter + after[1:] if after[:1].isalpha() else name,
        }[slip]
        if fold(written) != fold(name):
            return written


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def tries(names: Sequence[str], count: int, chance: random.Random) -> list[tuple[str, str, str]]:
    """Each is a kind of slip, the name meant and the name written. Half drop any qualifier."""
    long_enough = (name for name in chance.sample(names, count) if _has_a_word(name))
    made = []
    for at, name in enumerate(long_enough):
        slip, form = SLIPS[at % len(SLIPS)], chance.choice((name, name.partition(" (")[0]))
        made.append((slip, name, misspelled(form, slip, chance)))
    return made


def _has_a_word(name: str) -> bool:
    return any(word.isalpha() and len({*fold(word)}) > 2 for word in name.split(" (")[0].split())


def report_accuracy(
    view: View, linker: NearLinker, typos: list[tuple[str, str, str]], absent: Sequence[str]
) -> None:
    asked = [(view, written) for _, _, written in typos]
    counts: dict[str, Counter[str]] = {slip: Counter() for slip in (*SLIPS, "all")}
    links = zip(typos, link_by_name(asked), linker.link(asked), strict=True)
    for (slip, name, _), exact, near in links:
        # A slip that spells another entity's name links to that one, and is a miss.
        labels = [entity.label for entity in exact or near]
        for count in (counts[slip], counts["all"]):
            count["tries"] += 1
            count["found"] += name in labels
            count["tied"] += name in labels and len(labels) > 1
            count["wrong"] += bool(labels) and name not in labels and not exact
    print("\n| Slip | Tries | Found | Found, with another | Linked wrongly |\n" + "|---" * 5 + "|")
    for slip, count in counts.items():
        shares = (f"{count[key] / count['tries']:.2%}" for key in ("found", "tied", "wrong"))
        print(f"| {slip} | {count['tries']:,} |", " | ".join(shares), "|")
    asked = [(view, name) for name in absent]
    asked = [pair for pair, exact in zip(asked, link_by_name(asked), strict=True) if not exact]
    print(f"\nAbsent names linked: {sum(map(bool, linker.link(asked)))} of {len(asked):,}")


def report_times(view: View, written: Sequence[str], absent: Sequence[str]) -> NearLinker:
    _, seconds = timed(lambda: NearLinker().link([(view, written[0])]))
    print(f"First near name, which builds and saves the index: {seconds:.1f} s")
    files = Path(os.environ["FACTMEND_CACHE"]).rglob("*.zip")
    print(f"Cache file: {sum(file.stat().st_size for file in files) / 1e6:.0f} MB")
    linker = NearLinker()
    _, seconds = timed(lambda: linker.link([(view, written[0])]))
    print(f"First near name, from the cache file: {seconds:.2f} s")
    for what, names in (("misspelled", written), ("absent", absent)):
        asked = [(view, name) for name in names[:1000]]
        _, batch = timed(lambda asked=asked: linker.link(asked))
        _, single = timed(lambda asked=asked: [linker.link([pair]) for pair in asked])
        batch, single = (1000 * seconds / len(asked) for seconds in (batch, single))
        print(f"Each {what} name: {batch:.2f} ms in a batch, {single:.2f} ms alone")
    return linker


def compare_vectors(names: list[str], typos: list[tuple[str, str, str]]) -> None:
    """How often the name meant is among the nearest, by exact search."""
    import faiss

    from factmend.retrieval.encoder import shared_encoder

    shared_encoder().encode(["Loading the model is not timed."])
    for what, encode in (("letters", letter_vectors), ("MiniLM", shared_encoder().encode)):
        vectors, seconds = timed(lambda encode=encode: encode(names))
        _, rows = faiss.knn(encode([written for _, _, written in typos]), vectors, 16)
        near = [[names[at] for at in row] for row in rows]
        for k in (1, 16):
            found = sum(name in row[:k] for (_, name, _), row in zip(typos, near, strict=True))
            print(f"{what}: among the nearest {k} in {found / len(typos):.1%}")
        print(f"{what}: {len(names) / seconds:,.0f} names a second")


def real_names(file: Path, chance: random.Random) -> list[str]:
    with file.open(encoding="utf-8", newline="") as lines:
        names = sorted(
            {row[side] for row in csv.DictReader(lines) for side in ("subject", "object")}
        )
    chance.shuffle(names)
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", type=int, default=1_000_000)
    parser.add_argument("--tries", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--real", type=Path, help="a CSV of facts: half its names are loaded too")
    parser.add_argument("--vectors", action="store_true", help="only compare letters with MiniLM")
    args = parser.parse_args()
    chance = random.Random(args.seed)
    source = generated_names(chance)
    names = [next(source) for _ in range(args.names + args.tries)]
    chance.shuffle(names)
    names, absent = names[: args.names], names[args.names :]
    typos = tries(names, args.tries, chance)
    if args.vectors:
        compare_vectors(names, typos)
        return
    real = real_names(args.real, chance) if args.real else []
    with tempfile.TemporaryDirectory() as folder, factmend.connect(f"{folder}/names.db") as kb:
        os.environ["FACTMEND_CACHE"] = folder
        _, seconds = timed(lambda: kb.load((name, *FILLER) for name in names + real[::2]))
        print(f"Loaded {len(names) + len(real[::2]):,} names in {seconds:.0f} s")
        view = kb._view()
        [found], seconds = timed(lambda: link_by_name([(view, names[0])]))
        print(f"First exact name, {found[0]}: {1000 * seconds:.2f} ms")
        linker = report_times(view, [written for _, _, written in typos], absent)
        report_accuracy(view, linker, typos, absent)
        if real:
            print(f"\nThe names of {args.real.name}:")
            typos = tries(real[::2], min(args.tries, len(real) // 2), chance)
            report_accuracy(view, linker, typos, real[1::2][: args.tries])
        for name in ("Quentin Penhale", "Rosalind Penhale"):
            kb.edit(name, *FILLER)
            [found], seconds = timed(lambda name=name: linker.link([(kb._view(), name + "e")]))
            print(f"Near name after a one-row commit, {found[0]}: {1000 * seconds:.1f} ms")


if __name__ == "__main__":
    main()
