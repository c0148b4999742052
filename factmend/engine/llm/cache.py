"""Ask a model nothing twice."""

from collections.abc import Sequence

from factmend.engine.llm.driver import Driver, Prompt, Reply, name_of

REPLIES_KEPT = 20_000


class CachedDriver:
    """Replies are greedy, so they depend only on the model and the prompt, never on the graph."""

    def __init__(self, driver: Driver) -> None:
        self.name = name_of(driver)
        self._driver = driver
        self._replies: dict[Prompt, Reply] = {}

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        if len(self._replies) > REPLIES_KEPT:
            self._replies = {}
        replies = self._replies
        if new := [prompt for prompt in dict.fromkeys(prompts) if prompt not in replies]:
            replies.update(zip(new, self._driver.generate(new), strict=True))
        return [replies[prompt] for prompt in prompts]
