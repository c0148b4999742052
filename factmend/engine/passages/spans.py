"""Finding a model's reply among the words of a text, however it has respelt them."""

import re
from collections.abc import Sequence

from factmend.graph.passages import Citation, Passage


def find(reply: str, passages: Sequence[Passage]) -> list[tuple[str, Citation]]:
    """Each place where the reply stands, in the text's own spelling."""
    wanted = r"\W*".join(map(re.escape, re.findall(r"\w+", reply)))
    return [
        (found[0], Citation(passage, n))
        for passage in passages
        for n, sentence in enumerate(passage.sentences)
        if wanted and (found := re.search(rf"(?i)(?<!\w){wanted}(?!\w)", sentence))
    ]
