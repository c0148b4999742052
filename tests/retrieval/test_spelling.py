import pytest

import factmend
from factmend.errors import ModelError
from factmend.retrieval import vocabulary
from factmend.retrieval.linker import NearLinker

OTHERS = [
    ("Austria", "Australia"),
    ("Iran", "Iraq"),
    ("Niger", "Nigeria"),
    ("Gambia", "Zambia"),
    ("Slovakia", "Slovenia"),
    ("Iceland", "Ireland"),
    ("Daniel", "Daniela"),
    ("Eric Smith", "Erica Smith"),
    ("Henry Ford II", "Henry Ford III"),
    ("Louis XVII", "Louis XVIII"),
    ("INC-2041", "INC-2042"),
    ("server01", "server02"),
    ("billing-api", "billing-ui"),
    ("cache-euw", "cache-eun"),
    ("Ward A", "Ward B"),
    ("Project QRT", "Project QRX"),
    ("Visual C++", "Visual C+"),
    ("Mercury (planet)", "Mercury (element)"),
    ("Theo Walker", "The Walker"),
    ("东京都立大学", "东京都市大学"),
]


@pytest.fixture
def link(tmp_path):
    def link(written, name):
        with factmend.connect(tmp_path / "facts.db") as kb:
            kb.load([(name, "kind", "thing")])
            return [entity.label for entity in NearLinker().link([(kb._view(), written)])[0]]

    return link


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Frnace", "France"),
        ("Tidewatr", "Tidewater"),
        ("idewater", "Tidewater"),
        ("Ridewater", "Tidewater"),
        ("Tidewaterr", "Tidewater"),
        ("Mara Vos", "Mara Voss"),
        ("Vos, Mara", "Mara Voss"),
        ("Priya Niar", "Priya Nair"),
        ("Adz Quill", "Ada Quill"),
        ("Irna", "Iran"),
        ("Mercruy", "Mercury (planet)"),
        ("Mercury (plnaet)", "Mercury (planet)"),
        ("Teh Salt Orchard", "The Salt Orchard"),
        ("Salt Orchrd", "The Salt Orchard"),
        ("Bank fo Norland", "Bank of Norland"),
        ("biling-api", "billing-api"),
        ("sevrer01", "server01"),
        ("Henyr Ford II", "Henry Ford II"),
        ("Новосибрск", "Новосибирск"),
    ],
)
def test_one_slip_anywhere_is_forgiven(link, written, name):
    assert link(written, name) == [name]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        *OTHERS,
        *(pair[::-1] for pair in OTHERS),
        ("Anna Zhurbenkova", "Anna Zhurbenkov"),
        ("Mraa Vos", "Mara Voss"),
    ],
)
def test_another_name_is_not_taken_even_if_the_graph_lacks_it(link, written, name):
    assert link(written, name) == []


def test_a_word_list_that_cannot_be_had_is_a_plain_error(monkeypatch):
    monkeypatch.setattr(vocabulary, "DEFAULT_ENCODER", "not/a/model")
    with pytest.raises(ModelError, match="write the name exactly"):
        vocabulary.common_words.__wrapped__()
