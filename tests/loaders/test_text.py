import pytest

from factmend.errors import InputError
from factmend.loaders import clean_text
from factmend.loaders.text import MAX_TEXT


@pytest.mark.parametrize("padding", [" ", "\t\n", "\xa0", "\u200b ", "\ufeff", "\u3000"])
def test_padding_is_trimmed(padding):
    assert clean_text(f"{padding}Ada  Quill{padding}") == "Ada  Quill"


def test_line_ends_inside_become_line_feeds():
    assert clean_text("a\r\nb\rc") == "a\nb\nc"


def test_text_at_the_limit_is_kept():
    assert len(clean_text("x" * MAX_TEXT)) == MAX_TEXT


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a\0b", "NUL"), ("a\ud83d", "U\\+D83D"), ("x" * (MAX_TEXT + 1), "100,000")],
    ids=["nul", "surrogate", "long"],
)
def test_what_no_store_can_keep_is_refused_by_name_and_place(text, cause):
    with pytest.raises(InputError, match=f"^a.csv, line 3: the note .*{cause}"):
        clean_text(text, "note", "a.csv", 3)
