import random
from itertools import pairwise

import pytest

from factmend.errors import InputError
from factmend.training import library
from factmend.training.compose import Composer
from factmend.training.domain import ends, read_domain
from factmend.training.labels import phrases
from factmend.training.noise import typed


def test_every_domain_gives_examples_whose_names_and_steps_are_all_marked():
    rng, domains = random.Random(0), library.read_library()
    names = library.names_of(domains, rng)
    for domain in (domain for domain in domains if domain.relations):
        composer = Composer(domain, names, rng)
        for example in (typed(composer.composed(), rng) for _ in range(20)):
            named = [piece.name for piece in example.pieces if piece.name is not None]
            assert sorted(named) == list(range(example.form.names))
            marked = {step for piece in example.pieces for step in piece.steps}
            assert marked == {
                (p, s) for p, path in enumerate(example.paths) for s in range(len(path))
            }
            for path in example.paths:
                assert all(ends(a)[1] == ends(b)[0] for a, b in pairwise(path))


def test_the_example_in_the_formats_description_reads(tmp_path):
    text = (library.FOLDER / "README.md").read_text().split("```text")[1].split("```")[0]
    file = tmp_path / "wine.txt"
    file.write_text(text)
    assert list(read_domain(file).relations) == ["producer", "founded"]
    file.write_text(text + "q: [Who]1 [made]2 <Stonegate>? => founded, producer\n")
    with pytest.raises(InputError, match="goes on from a wine, not from a date"):
        read_domain(file)


@pytest.mark.parametrize(
    ("label", "question"),
    [
        ("reports_to", "What does {} [report to]?"),
        ("ownedBy", "What is {} [owned by]?"),
        ("hasBudget", "What is the [budget] of {}?"),
        ("R&D lead", "What is the [r and d lead] of {}?"),
        ("size [cm] {x}", "What is the [size cm x] of {}?"),
    ],
)
def test_a_label_is_put_into_words_by_its_look(label, question):
    assert question in phrases([label], "one")["ask"]
