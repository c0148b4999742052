"""The knowledge base: all that a program does with a graph."""

import os
from typing import TYPE_CHECKING, Any

from factmend.client import arguments
from factmend.client.chatting import Chatting
from factmend.client.checking import Checking
from factmend.client.conflicts import Conflicts
from factmend.client.detector import train_detector
from factmend.client.exporting import Exporting
from factmend.client.handle import Connection
from factmend.client.naming import Naming
from factmend.client.progress import terminal_progress
from factmend.client.reading import Reading
from factmend.client.upkeep import Upkeep
from factmend.client.versions import Versions
from factmend.client.writing import Writing
from factmend.engine.answerer import Answerer
from factmend.engine.llm.driver import Driver
from factmend.engine.methods import Method, MethodOptions
from factmend.engine.passages.reading import Reader
from factmend.engine.planner_files import own_planner
from factmend.errors import FactmendError
from factmend.graph.history import History
from factmend.graph.opening import open_store
from factmend.graph.store import MAIN
from factmend.loaders.questions import read_questions

if TYPE_CHECKING:
    from factmend.training.adapt import Training
    from factmend.training.scope.detector import DetectorTraining

TRAINING_STEPS = 400


def connect(
    target: str | os.PathLike[str],
    *,
    graph: str = "default",
    branch: str = MAIN,
    author: str | None = None,
    database: str | None = None,
    auth: Any = None,
    llm: str | Driver | None = None,
    method: str | Method | None = None,
    planner: str | os.PathLike[str] | None = None,
    prompts: str | os.PathLike[str] | None = None,
    retriever: Any = None,
    detector: str | os.PathLike[str] | None = None,
    reader: str | Reader | None = None,
) -> "KnowledgeBase":
    """Open a named graph in an SQLite file, or on the Neo4j server at a URL.

    A file that does not exist is created at the first write, but a `branch` must be there. `author`
    signs commits. `auth` is a user and a password, by default NEO4J_USERNAME and NEO4J_PASSWORD.
    `llm`, such as "hf:NAME", loads when first asked.
    `planner` is a file of weights from `train`. The published methods take a folder of `prompts`,
    and a `retriever` (a model's name, or an object with `encode`) or the folder of a `detector`.
    `reader` reads passages: a local model's name or folder, or "llm".

    An http:// or https:// URL is that of `factmend serve`, which chooses the graph and the models.
    `auth` is then its token, by default FACTMEND_TOKEN.
    """
    target, branch = arguments.target(target), arguments.text(branch, "branch's name")
    paths = {"planner": planner, "prompts": prompts, "detector": detector}
    if arguments.is_http(target):
        from factmend.client.remote.knowledge_base import open_remote

        models = {"llm": llm, "method": method, "retriever": retriever, "reader": reader, **paths}
        return open_remote(
            target, graph, branch, auth, {"author": author, "database": database, **models}
        )
    if database is not None:
        database = arguments.text(database, "database's name")
    given: dict[str, Any] = {name: arguments.path(path, name) for name, path in paths.items()}
    answerer = Answerer(llm, method, MethodOptions(retriever=retriever, reader=reader, **given))
    author = None if author is None else arguments.text(author, "author")
    store = open_store(target, graph, database, auth)
    try:
        history = History(store, branch, author)
        if branch != MAIN:
            history.head()
    except BaseException:
        store.close()
        raise
    return KnowledgeBase(Connection(answerer), history, is_owner=True)


class KnowledgeBase(
    Reading, Chatting, Writing, Naming, Versions, Checking, Conflicts, Upkeep, Exporting
):
    """Made by `connect`. Threads may share one. Each call reads one version: the newest."""

    def train(
        self,
        questions: str | os.PathLike[str] | None = None,
        *,
        output: str | os.PathLike[str] | None = None,
        steps: int = TRAINING_STEPS,
        seed: int = 0,
    ) -> "Training":
        """Adapt the planner to this graph, and to a file of questions with their answers.

        The weights become the graph's own on this machine, unless they go to the file `output`.
        """
        view, file = self._view(), arguments.path(questions, "questions")
        asked = read_questions(file) if file else []
        arguments.check_training(steps, seed)
        if not (path := arguments.path(output, "output") or own_planner(view)):
            raise FactmendError("This graph is empty: load some facts before training on it.")
        from factmend.training.adapt import adapt

        with terminal_progress("Preparing", "steps") as progress:
            done = adapt(view, asked, path, steps=steps, seed=seed, progress=progress)
        self._connection.answerer.forget()
        return done

    def train_detector(
        self,
        data: str | os.PathLike[str] | None = None,
        *,
        output: str | os.PathLike[str] | None = None,
        base: str | None = None,
        steps: int = TRAINING_STEPS,
        seed: int = 0,
    ) -> "DetectorTraining":
        """Train PokeMQA's scope detector on this graph's edits, or on those of the file `data`."""
        done = train_detector(self._view(), data, output, base, steps, seed)
        self._connection.answerer.forget()
        return done
