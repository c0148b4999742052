"""Generated facts about a company: its people, teams, services and sites."""

import random
from collections.abc import Iterator

# A person has five facts, and a tenth of a team, which has five too, and of a service.
FACTS_A_PERSON = 5.8
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "el", "or")]


def name(number: int) -> str:
    """A different one for each number, in an order unlike the numbers'."""
    code, parts = number * 7_368_787 % len(_SYLLABLES) ** 4, []
    for _ in range(4):
        code, at = divmod(code, len(_SYLLABLES))
        parts.append(_SYLLABLES[at])
    return f"{parts[0]}{parts[1]} {parts[2]}{parts[3]}".title()


def company(people: int) -> Iterator[tuple[str, str, object]]:
    rng = random.Random(0)
    for person in range(people):
        yield name(person), "manager", name(person // 8)
        yield name(person), "member of", f"Team {person // 10}"
        yield name(person), "date of birth", f"{rng.randint(1960, 2003)}-0{rng.randint(1, 9)}-15"
        yield name(person), "salary", rng.randint(30, 190) * 1000
        yield name(person), "home town", f"{name(rng.randrange(500)).split()[0]}ton"
    for team in range(people // 10):
        yield f"Team {team}", "led by", name(team * 10)
        yield f"Team {team}", "office", f"Site {team % 40}"
        for service in range(3):
            yield f"svc-{team}-{service}", "owned by", f"Team {team}"
            yield f"svc-{team}-{service}", "language", rng.choice(["Go", "Java", "Rust"])
    for site in range(40):
        yield f"Site {site}", "city", f"{name(site).split()[0]}ton"
