"""Questions on spreadsheets as people keep them: units in headings, and legal forms in names."""

import pytest

import factmend

SHEETS = {
    "suppliers": """Supplier,Country,Payment terms (days),Annual spend (£),Lead time [weeks]
Kestrel Freight,Netherlands,45,120000,2
Norvik Steel,Norway,90,480000,8
Müller & Söhne GmbH,Germany,60,95000,4
Brightwell Packaging Ltd,UK,30,61000,1
Halden Ltd,UK,14,1000,3
Halden GmbH,Germany,21,2000,5
""",
    "prices": """Product,SKU,Price (EUR),Price (USD),Weight [kg],Qty in stock
Oak Desk,OD-100,420,455,31.5,12
Aero Chair,AC-220,180,195,9.2,40
Lumen Lamp,LL-310,35,,1.1,150
Pine Shelf,PS-400,,81,7.4,3
""",
    "staff": """Name,Job title,Phone (work),Phone (mobile),Hours (per week),Employee No.
Raj Mehta,Buyer,020 7946 0011,07700 900011,37,E-101
Dr Ana Petrova,Analyst,020 7946 0014,07700 900014,30,E-104
""",
}


@pytest.fixture(scope="module")
def sheets(new_target, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    with factmend.connect(**new_target()) as kb:
        for name, text in SHEETS.items():
            (file := folder / f"{name}.csv").write_text(text, encoding="utf-8")
            kb.load(file, wide=True)
        yield kb


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What are the payment terms for Norvik Steel?", "90"),
        ("What are Kestrel Freight's payment terms?", "45"),
        ("What are Kestrel Freight's payment terms in days?", "45"),
        ("What is Norvik Steel's lead time?", "8"),
        ("What is the annual spend for Norvik Steel in GBP?", "480000"),
        ("What is the annual spend for Norvik Steel in pounds?", "480000"),
        ("How much is the Aero Chair in dollars?", "195"),
        ("How many hours does Raj Mehta work?", "37"),
        ("What is the price of Aero Chair in euros?", "180"),
        ("What is the USD price of Aero Chair?", "195"),
        ("What is the price of Oak Desk in $?", "455"),
        ("What is the price of Lumen Lamp?", "35"),
        ("What is Raj Mehta's mobile phone?", "07700 900011"),
        ("What is Raj Mehta's employee number?", "E-101"),
        ("What is the quantity in stock of Lumen Lamp?", "150"),
        ("Which product has SKU AC-220?", "Aero Chair"),
        ("Which has the higher price, Oak Desk or Aero Chair?", "Oak Desk"),
        ("Which country is Brightwell Packaging in?", "UK"),
        ("What are Müller & Söhne's payment terms?", "60"),
        ("Which country is Halden Limited in?", "UK"),
        ("What is Ana Petrova's job title?", "Analyst"),
    ],
)
def test_headings_and_names_are_found_as_people_say_them(sheets, question, expected):
    answer = sheets.ask(question)
    assert (answer.status, answer.text) == ("answered", expected)


@pytest.mark.parametrize(
    "question",
    [
        "What is the price of Lumen Lamp in dollars?",
        "What is the price of Oak Desk in CHF?",
        "What is the annual spend for Norvik Steel in euros?",
        "What is the weight of Oak Desk in pounds?",
        "Which has the higher price, Lumen Lamp or Pine Shelf?",
        "Which country is Brightwell Packaging GmbH in?",
    ],
)
def test_one_unit_or_legal_form_never_stands_in_for_another(sheets, question):
    assert sheets.ask(question).status == "unknown"


def test_a_plain_name_that_fits_two_headings_gives_both(sheets):
    answer = sheets.ask("What is the price of Oak Desk?")
    assert (answer.status, answer.text) == ("ambiguous", "420 (Price (EUR)) or 455 (Price (USD))")


def test_a_name_that_fits_two_firms_gives_both(sheets):
    answer = sheets.ask("Which country is Halden in?")
    assert (answer.status, sorted(answer.values)) == ("ambiguous", ["Germany", "UK"])


def test_an_edit_by_the_plain_name_reaches_the_answer(sheets):
    draft = sheets.branch("terms")
    draft.edit("Kestrel Freight", "payment terms", 60, strict=True)
    asked = [f"What are the payment terms for {n}?" for n in ("Kestrel Freight", "Norvik Steel")]
    assert [answer.text for answer in draft.ask_many(asked)] == ["60", "90"]


def test_an_alias_says_which_heading_the_plain_name_means(sheets):
    draft = sheets.branch("dollars")
    draft.alias("Price (USD)", "price")
    asked = ["What is the price of Oak Desk?", "What is the price of Oak Desk in euros?"]
    assert [answer.text for answer in draft.ask_many(asked)] == ["455", "420"]


def test_a_sentence_must_say_which_of_two_headings_it_means(sheets):
    draft = sheets.branch("sentences")
    with pytest.raises(factmend.FactmendError, match=r"'Price \(EUR\)' and 'Price \(USD\)'"):
        draft.edit("The price of Oak Desk is 9.")
    draft.edit("The USD price of Oak Desk is 9.")
    assert [str(fact.object) for fact in draft.get("Oak Desk", "price")] == ["420", "9"]
