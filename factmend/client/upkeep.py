"""Looking after a whole graph: checking its invariants, and copying it."""

from factmend.client.handle import Handle
from factmend.client.progress import terminal_progress
from factmend.graph.verify import Verification, verify


class Upkeep(Handle):
    """Both cover every branch and version of the graph, whichever this knowledge base reads."""

    def verify(self) -> Verification:
        """Check the store's invariants. The result is true if they hold, else see `problems`."""
        with terminal_progress("Verifying", "records") as progress:
            return verify(self._history.store, progress)
