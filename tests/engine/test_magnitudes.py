import pytest

from factmend.engine.magnitudes import Holds, compare, holds, magnitude, magnitude_in_text


@pytest.mark.parametrize(
    ("one", "other", "order"),
    [
        ("9", "10", -1),
        ("-5", "-12.5", 1),
        ("1.50", "1.5", 0),
        ("1999", "2500", -1),
        ("$1,200", "$950", 1),
        ("2 million", "30,000", 1),
        ("12 kg", "900 g", None),
        ("500 ms", "2 m", None),
        ("900 mW", "5 MW", None),
        ("1 day", "3 days", -1),
        ("June 9, 1956", "24 August 1886", 1),
        ("11 March 1952", "1952-03-11", 0),
        ("Sept. 1952", "1952-10-01", -1),
        ("44 BC", "14 AD", -1),
        ("1952", "1952-03", None),
        ("1951", "1952-03", -1),
        ("9:30", "10:05", -1),
        ("2020-01-01T01:00+02:00", "2019-12-31T23:30Z", -1),
    ],
)
def test_values_are_ordered_by_what_they_mean(one, other, order):
    assert compare(magnitude(one), magnitude(other)) == order


@pytest.mark.parametrize(
    "label", ["Ada", "007", "03/04/2020", "March 11", "INC-2041", "Room 12", ""]
)
def test_a_name_or_an_ambiguous_date_has_no_order(label):
    assert magnitude(label) is None


def test_a_scale_in_letters_that_only_look_english_is_a_unit():
    assert magnitude("5 MILLION").parts == (5_000_000,)
    assert magnitude("5 MİLLİON") == (Holds.NUMBERS, (5,), "MİLLİON")


def test_only_its_name_shows_that_a_relation_holds_years():
    assert holds(["1952", "2001", "950"], "founded") is Holds.DATES
    assert holds(["1952", "3 May 1960", "880"], "x") is Holds.DATES
    assert holds(["1952", "2001"], "length") is holds(["1952", "40"], "speed") is Holds.NUMBERS
    assert holds(["1984", "Emma", "Ulysses"], "year") is Holds.NAMES


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("three", "3"),
        ("Twenty-one ships", "21 ships"),
        ("two hundred and five thousand", "205000"),
        ("half a million", "500000"),
        ("the third", "3"),
        ("3rd", "3"),
        ("1952.", "1952"),
        ("one second", "1 second"),
        ("c. 1520", "1520"),
        ("in about 1520.", "1520"),
        ("2 April, 1958", "1958-04-02"),
        ("on the second of April 1958", "1958-04-02"),
        ("April 2 , 1958", "1958-04-02"),
        ("March of 1952", "1952-03"),
        ("44 B.C.", "44 BC"),
        ("AD 79", "79 AD"),
        ("607 km (377 mi)", "607 km"),
        ("12 per cent", "12%"),
    ],
)
def test_running_text_is_read_as_the_graph_would_spell_it(text, label):
    assert magnitude_in_text(text) == magnitude(label) is not None


@pytest.mark.parametrize("text", ["Ada", "before 1952", "the 1950s", "1950s", "not three", ""])
def test_what_gives_no_one_figure_has_no_order_in_text_either(text):
    assert magnitude_in_text(text) is None
