import random
from datetime import date, timedelta

import pytest

import factmend
from factmend.engine.passages.agreement import agree, most_precise
from factmend.engine.passages.lists import members


def pairs(text):
    return [tuple(map(str.strip, line.split("|"))) for line in text.strip().splitlines()]


SAME = pairs("""
    three | 3
    third | 3rd
    Twenty-one | 21
    one hundred and five | 105
    two and a half million | 2,500,000
    a dozen | twelve
    twice | two times
    two-thirds | 2/3
    1,200 | 1200
    1 200 000 | 1.2 million
    1.2 million | 1,214,000
    $5m | 5 million dollars
    25% | twenty-five per cent
    1.50 | 1.5
    $10 a month | $10 monthly
    $10 per year | $10
    CHF 100 | 100 Swiss francs
    Python 3.10 | 3.10
    three wives | 3
    three wives | 3 wives
    aged 42 | 42 years old
    none | 0
    no children | zero
    No. 1 | first
    about 500 | 498
    over 500 | more than 500
    over 500 | 520
    about 2,000 | 1980
    100 km | 62 miles
    5 km | 5,000 metres
    607 km (377 mi) | 377 miles
    607 km (377 mi) | 607 kilometers (377.2 miles)
    5 ft 11 in | 180 cm
    2 hours | 120 minutes
    1 hour and 30 minutes | 90 minutes
    100 °C | 212 degrees Fahrenheit
    1952 | 11 March 1952
    March 11, 1952 | 1952-03-11
    the eleventh of March, 1952 | 11 Mar. 1952
    11 March | 11 March 1952
    March | March 1952
    25/03/1952 | March 25, 1952
    in 1952 | 1952
    He was born in 1952. | 1952
    the 1950s | 1952
    the early 1950s | May 1952
    the nineteenth century | 1850s
    c. 1520 | 1521
    44 B.C. | 15 March 44 BC
    AD 79 | 79
    1952–55 | from 1952 to 1955
    between 10 and 20 | 10-20
    USA | United States
    U.S. | the United States of America
    American | U.S.A.
    French | France
    Slovenian | Slovenia
    Holland | the Netherlands
    English | British
    NASA | National Aeronautics and Space Administration
    U.S. Army | United States Army
    World Health Organization (WHO) | WHO
    Quill | Dr. Ada Quill
    Dr. Ada Quill | Ada M. Quill
    A. Quill | Ada Mary Quill
    J.R.R. Tolkien | J. R. R. Tolkien
    Quill, Ada | Ada Quill
    the poet Mara Voss | Mara Voss
    Martin Luther King, Jr. | Martin Luther King
    King Henry VIII | Henry the Eighth
    World War II | World War Two
    May | Ada May
    Zürich | Zurich
    St. Louis | Saint Louis
    Acme Inc. | Acme Corporation
    the River Thames | Thames
    University of Oxford | Oxford University
    Paris | Paris, France
    in Paris | the city of Paris
    Paris in 1952 | Paris
    Paris, France | France
    Austin, TX | Austin, Texas
    Austin, Texas | Austin, USA
    New York City | New York
    Mercury (planet) | Mercury
    F-16 | F16
    a poet | poets
    non-fiction | nonfiction
    died of lung cancer | cancer
    Ann, Bo and Cy | Cy, Ann, and Bo
    Bo | Ann, Bo and Cy
    Spain | France, Spain
    1952 and 1960 | 1960
    yes | True
    No, he did not. | no
    not married | never married
""")
DIFFERENT = pairs("""
    $10 a month | $10 a year
    £9/hour | £9 daily
    USD 100 | CAD 100
    €100 | 100 SEK
    Python 3.1 | Python 3.10
    version 2.1 | 2.10
    3.2.1 | 3.2.4
    three | four
    3 | 30
    -5 | 5
    1.5 | 15
    500 | 498
    1.2 million | 1.3 million
    1 million | 1,400,000
    1.2 million | 1.2 billion
    about 500 | 560
    about 500 | about 510
    36 | less than 36
    over 500 | under 500
    over 500 | 480
    three wives | three sons
    5 km | 5 miles
    5 km | 5,400 m
    5 km | 5 kg
    $5 | €5
    2 hours | 125 minutes
    62 km/h | 65 km/h (40 mph)
    607 km (377 mi) | 630 km (391.5 mi)
    12 March 1952 | 11 March 1952
    April 1993 | May 1993
    11 March 1952 | 11
    1952 | 1953
    the 1950s | 1962
    the early 1950s | 1959
    the 19th century | 1952
    c. 1520 | 1530
    before 1952 | 1952
    before 1952 | after 1952
    44 BC | 44 AD
    03/04/2020 | 04/03/2020
    1952–55 | 1952–56
    3–1 | 1–3
    9 am | 9 pm
    UTC+5 | UTC-5
    Ada Quill | Bo Quill
    Ada M. Quill | Ada K. Quill
    Mr. Quill | Mrs. Quill
    Ada Quill Jr. | Ada Quill Sr.
    George W. Bush | George H. W. Bush
    Ada Quill | the son of Ada Quill
    Ada Quill | Ada Quill's son
    Adam | Adams
    Henry VII | Henry VIII
    Henry VII | Edward VII
    Rocky | Rocky II
    Apollo 11 | Apollo 13
    York | New York
    Virginia | West Virginia
    Guinea | Equatorial Guinea
    Niger | Nigerian
    Austria | Australian
    North Korea | South Korea
    English | Scottish
    America | South America
    northern France | southern France
    Kansas | Kansas City
    Mexico | Mexico City
    Paris | near Paris
    Paris, France | Paris, Texas
    Paris, France | Lyon, France
    New York | Buffalo, New York
    Trinidad | Trinidad and Tobago
    Mercury (planet) | Mercury (element)
    Democratic Party | Social Democratic Party
    Michigan State University | University of Michigan
    president | vice president
    C | C++
    legal | illegal
    Ann and Bo | Ann and Cy
    59 dead and 64 wounded | 64 dead and 59 wounded
    yes | no
    no | Norway
    married | not married
    Paris | not Paris
    fiction | non-fiction
    3 | not 3
    Paris |
""")


@pytest.mark.parametrize(("one", "other"), SAME)
def test_two_ways_to_say_one_thing_agree(one, other):
    assert agree(one, other)
    assert agree(other, one)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_different_things_do_not(one, other):
    assert not agree(one, other)
    assert not agree(other, one)


def test_the_graphs_aliases_agree(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load([("Mara Voss", "born in", "Ebb")])
        kb.alias("Mara Voss", "Tidewriter")
        view = kb._view()
        assert not agree("Tidewriter", "Mara Voss")
        assert agree("by Tidewriter", "Mara Voss", view)
        assert agree("Ann and Tidewriter", "Mara Voss", view)
        assert not agree("Tidewriter", "Ebb", view)
        assert not agree("not Tidewriter", "Mara Voss", view)


@pytest.mark.parametrize(
    "listed",
    [
        "Ann|, |Bo|, and |Cy",
        "red|, |green",
        "Ada Quill|, |Bo Voss",
        "France|, |Spain",
        "Texas|, |Ohio| and |Utah",
        "Paris, France| and |Rome, Italy",
        "Ebb, Norland|; |Vale, Sudland",
        "Cuba|, |Trinidad and Tobago| and |Peru",
        "March 11, 1952| and |2 April, 1958",
        "Harvard University| and |Yale University",
        "Paris, France",
        "Ebb, Norland",
        "Ebb, Kent, England",
        "Santa Fe, New Mexico",
        "Trinidad and Tobago",
        "1,200",
        "March 2 and 3, 2012",
        "one hundred and five",
        "between 1950 and 1960",
        "Martin Luther King, Jr.",
        "Ada Quill, a poet and novelist",
        "Food and Drug Administration",
        "Department of Health and Human Services",
        '"Pride and Prejudice"',
    ],
)
def test_a_list_is_split_only_between_its_members(listed):
    assert members(listed.replace("|", "")) == listed.split("|")[::2]


@pytest.mark.parametrize(
    "texts",
    [
        ["11 March 1952", "in the year 1952", "March 1952", "11 March"],
        ["1952", "the 1950s"],
        ["498", "about 500"],
        ["1,214,000", "1.2 million"],
        ["Ada Quill", "Quill", "A. Quill"],
        ["United States", "U.S.A."],
        ["Paris, France", "in Paris"],
        ["Ann and Bo", "Dr. Ann M. Lee"],
    ],
)
def test_the_most_precise_says_most(texts):
    assert most_precise(texts) == most_precise(reversed(texts)) == texts[0]


def test_dates_agree_just_when_they_are_one_day_however_spelled():
    rng = random.Random(0)
    forms = ["%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "on %d %b. %Y", "%d %B, %Y"]
    for _ in range(200):
        day = date(1100, 1, 1) + timedelta(rng.randrange(330_000))
        other = day + timedelta(rng.choice([0, 0, 1, 31, 365]))
        one, two = day.strftime(rng.choice(forms)), other.strftime(rng.choice(forms))
        assert agree(one, two) == (day == other), (one, two)
        assert agree(str(day.year), two) == (day.year == other.year), (day.year, two)


def test_numbers_agree_just_when_they_are_equal_however_spelled():
    rng = random.Random(0)
    forms = ["{}", "{:,}", "{}.0", "{:,} ships", "a total of {}"]
    for _ in range(300):
        number = rng.randrange(10 ** rng.randint(1, 9))
        other = number + rng.choice([0, 0, 1, 10, 9 * number])
        one, two = rng.choice(forms).format(number), rng.choice(forms).format(other)
        assert agree(one, two) == (number == other), (one, two)


def test_any_two_texts_agree_both_ways_or_neither():
    rng = random.Random(0)
    texts = [text for pair in SAME + DIFFERENT for text in pair]
    pieces = [*" ".join(texts).split(), *'(),;/-."½İſ²', "and", "0", "1/0", "", "٣"]
    for _ in range(1000):
        one = rng.choice(texts).split()
        other = list(one)
        for words in (one, other, other):
            at = rng.randint(0, len(words))
            words[at : at + rng.randint(0, 1)] = rng.choices(pieces, k=rng.randint(0, 2))
        one, other = " ".join(one), " ".join(other)
        assert agree(one, other) == agree(other, one), (one, other)
        assert most_precise([one, other]) in (one, other)
