import pytest

from factmend.graph.passages import Passage
from factmend.retrieval.passages.naming import Naming, naming


@pytest.mark.parametrize(
    ("name", "title", "text", "how"),
    [
        ("mara voss", "Mara Voss (poet)", "", Naming.TITLE),
        ("Lodz", "Łódź", "", Naming.TITLE),
        ("Tides", "The Tides", "", Naming.TITLE),
        ("Mercury (planet)", "Mercury (planet)", "", Naming.TITLE),
        ("Mercury (planet)", "Mercury", "", Naming.TITLE_LOOSELY),
        ("Mercury (planet)", "Mercury (element)", "Mercury is a metal.", Naming.NOT),
        ("Mara Voss", "Mara Elise Voss", "", Naming.TITLE_LOOSELY),
        ("Mara Elise Voss", "Mara E. Voss", "", Naming.TITLE_LOOSELY),
        ("Mara Elise Voss", "Mara Jane Voss", "", Naming.NOT),
        ("Mara Voss", "", 'It is by Mara "Mo" E. Voss.', Naming.TEXT),
        ("Mara Elise Voss", "", "It is MARA VOSS's.", Naming.TEXT),
        ("Mara Voss", "", "Then Mara met Voss.", Naming.NOT),
        ("Mara Voss", "", "It is by Mara Lind, Ivo Voss and others.", Naming.NOT),
        ("Ebb", "Ebbford", "Ebbford is a port.", Naming.NOT),
        ("Bank of Norland", "Bank of West Norland", "", Naming.NOT),
        ("The Who", "", "He joined The Who.", Naming.TEXT),
        ("The Who", "", "We know the who and the why.", Naming.NOT),
        ("東京", "", "彼は東京に住む。", Naming.TEXT),
        ("?", "", "Who?", Naming.NOT),
    ],
)
def test_how_a_passage_names_a_thing(name, title, text, how):
    assert naming(Passage(title, (text,)), [name]) is how
