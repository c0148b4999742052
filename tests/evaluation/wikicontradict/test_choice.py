import random
from dataclasses import replace

from factmend.evaluation.wikicontradict.choice import Part, choose, controls, doubt_about
from factmend.loaders.wikicontradict import Row, read_rows


def about(name, question="When did {} open?"):
    passages = (f"{name} opened in 1952.", f"{name} opened in 1960.")
    return Row(question.format(name), passages, ("1952", "1960"))


ROWS = [about(name) for name in ("Ebb", "Norland", "Tidewater", "Quill", "Voss", "Reyl")]


def test_a_sample_follows_its_seed_and_not_the_files_order():
    assert choose(ROWS, Part.ALL, 3) == choose(ROWS[::-1], Part.ALL, 5)[:3]
    assert choose(ROWS, Part.ALL, seed=1) != choose(ROWS, Part.ALL)


def test_the_parts_are_the_seeded_fifty_and_the_rest(shared_data):
    rows = read_rows(shared_data / "wikicontradict" / "questions.jsonl")
    seeded = {rows[n] for n in random.Random(0).sample(range(253), 50)}
    assert set(choose(rows[::-1], Part.TUNING)) == seeded
    assert set(choose(rows, Part.TEST)) == set(rows) - seeded
    assert not doubt_about(rows)
    assert doubt_about(list(set(rows) - {seeded.pop()})).startswith("1 of the 50")


def test_an_unrelated_passage_is_about_something_else():
    row = ROWS[0]
    kin = [
        replace(about("Ebb", "Was {} " + "very " * n + "old?"), passages=(f"{n}", "b"))
        for n in range(9)
    ]
    (pair,) = controls(row, [row, *kin, ROWS[1]]).values()
    assert sorted(text.split()[0] for text in pair) == ["Ebb", "Norland"]
    assert controls(row, ROWS) == controls(row, ROWS[::-1])


def test_a_rewrite_is_a_control_only_if_it_differs_from_its_passage():
    row = replace(ROWS[0], rewrites=(ROWS[0].passages[0], "It was in 1960 that Ebb opened."))
    assert set(controls(row, [row])["rewrite"]) == {row.passages[1], row.rewrites[1]}
    assert controls(replace(row, rewrites=row.passages), [row]) == {}
    assert controls(replace(row, passages=row.passages[:1] * 2), ROWS) == {}
