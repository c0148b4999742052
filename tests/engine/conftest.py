import pytest

import factmend
from factmend import Reply


class Scripted:
    """Replies from a table by the prompt's text, and "unknown" to the rest."""

    def __init__(self, replies):
        self.replies = replies
        self.batches = []

    def generate(self, prompts):
        self.batches.append([prompt.text for prompt in prompts])
        replies = (self.replies.get(prompt.text, "unknown") for prompt in prompts)
        return [reply if isinstance(reply, Reply) else Reply(reply) for reply in replies]


@pytest.fixture
def scripted():
    return Scripted


@pytest.fixture
def kb(target):
    with factmend.connect(**target) as kb:
        kb.load(
            [
                ("Tidewater", "author", "Mara Voss"),
                ("Mara Voss", "country of birth", "Norland"),
                ("Norland", "head of government", "Tomas Reyl"),
                ("Gull House", "member", "Ann Ash"),
                ("Gull House", "member", "Bo Reed"),
                ("Ann Ash", "country of birth", "Norland"),
                ("Bo Reed", "country of birth", "Sudland"),
            ],
            name="world",
        )
        yield kb
