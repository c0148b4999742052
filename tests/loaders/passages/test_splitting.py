import random

import pytest

from factmend.loaders.passages.splitting import MAX_SENTENCE_BYTES, split_sentences


@pytest.mark.parametrize(
    "text",
    [
        "Dr. Quill met Mrs. Reed at St. Ebb. |Bo left.",
        'J. R. R. Quill, or "J. R." Quill, wrote it. |It sold 3.5 million. |1952 was good.',
        "She joined the U.S. Navy. |She left the U.S. |Then she came back.",
        "Acme Inc. makes rope, e.g. Manila. |See No. 5 of vol. 2. |She said no. |Bo agreed.",
        'She asked, "Why?" |Nobody knew. |"Go!" she said.',
        "Tide (b. 1852; see Ebb. Also Tern) is old.[1] |Ebb is not.",
        "1. Call the port. |iPhones work there... |Do they? |Yes!",
        "it is late. |we sail at noon.",
        "潮は港です。|「古いですか？」|はい。",
        "यह एक नगर है। |वह पुराना है।",
    ],
)
def test_a_sentence_ends_only_where_a_reader_would_end_it(text):
    assert split_sentences(text.replace("|", "")) == [part.strip() for part in text.split("|")]


@pytest.mark.parametrize("piece", ["word ", "a clause of it, ", "x", "潮", "."])
def test_a_giant_sentence_is_cut_and_not_dropped(piece):
    sentences = split_sentences(piece * 5000)
    assert max(len(text.encode()) for text in sentences) <= MAX_SENTENCE_BYTES
    assert "".join(sentences).replace(" ", "") == piece.replace(" ", "") * 5000
    assert all(text.endswith(piece.strip()) for text in sentences)


def test_nothing_but_space_is_ever_lost():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices([*'.!?"()。 \n1aA', " The ", "Dr"], k=30))
        sentences = split_sentences(text)
        assert all(sentences)
        assert "".join(sentences).replace(" ", "") == "".join(text.split())
