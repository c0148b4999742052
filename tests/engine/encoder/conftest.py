import pytest

import factmend

TABLE = """
Priya Nair, member_of, Payments; Sam Okafor, member_of, Payments; Lena Berg, member_of, Search
Omar Haddad, member_of, Search; Priya Nair, reports_to, Lena Berg
Sam Okafor, reports_to, Priya Nair; Lena Berg, reports_to, Omar Haddad
Omar Haddad, reports_to, Zoë Adler; Zoë Adler, reports_to, Kit Rowe
Kit Rowe, reports_to, Uma Shah; billing-api, ownedBy, Payments; ledger, ownedBy, Payments
indexer, ownedBy, Search; billing-api, language, Go; ledger, language, Java; indexer, language, Go
Payments, budget, 900; Search, budget, 1500; Tidewater, director, Mara Voss
It Ends at Noon, director, Idris Penhale; Mercury (film), director, Mara Voss
Mercury (planet), discoverer, Old Hale; Ebb (1999 film), director, Mara Voss
Ebb (2021 film), director, Idris Penhale; Mara Voss, date of birth, 1971-05-02
Idris Penhale, date of birth, 3 March 1960; Mara Voss, father, Piet Voss
Piet Voss, mother, Greta Voss; Piet Voss, father, Jan Voss; Idris Penhale, father, Owen Penhale
Norland, capital, Harbourg; Australia, capital, Canberra; Paris, mayor, Odile Marchand
Norland Rail, CEO, Bea Lindqvist; Mara Voss, place of birth, Norland
"""


@pytest.fixture(scope="session")
def rows():
    return [
        tuple(row.split(", ")) for line in TABLE.strip().splitlines() for row in line.split("; ")
    ]


@pytest.fixture(scope="module")
def world(new_target, rows):
    """Only to be read."""
    with factmend.connect(**new_target()) as kb:
        kb.load(rows)
        yield kb
