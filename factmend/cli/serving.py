"""The command that serves a graph over HTTP."""

import os
from typing import Annotated

from typer import Option

from factmend.cli import options
from factmend.cli.output import print_note
from factmend.client import hosting
from factmend.client.knowledge_base import connect
from factmend.graph.snapshot import EMPTY
from factmend.graph.store import MAIN
from factmend.server.settings import MIB, READ_TOKEN, WRITE_TOKEN, Settings

PORT = 8000
_DEFAULT = Settings()


def serve(
    db: options.Db,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="With 0, any that is free.")
    ] = PORT,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs a token.")
    ] = _DEFAULT.host,
    allow_host: Annotated[
        list[str] | None,
        Option(
            envvar="FACTMEND_ALLOW_HOST",
            metavar="NAME",
            help="A further name that it is reached by, as through a proxy. Repeat for more.",
        ),
    ] = None,
    max_upload: Annotated[
        int, Option(min=1, metavar="MIB", help="The largest file to load or apply.")
    ] = _DEFAULT.max_upload // MIB,
    llm: options.Llm = None,
    method: options.Method = "auto",
    reader: options.Reader = None,
    planner: options.Planner = None,
    prompts: options.Prompts = None,
    retriever: options.Retriever = None,
    detector: options.Detector = None,
    branch: options.Branch = MAIN,
    graph: options.Graph = "default",
    database: options.Database = None,
    preload: Annotated[
        bool, Option("--preload", help="Load the models, the reader too, before taking requests.")
    ] = False,
) -> None:
    """Serve the graph: an HTTP API, an edited model behind the OpenAI protocol, and a page.

    Tokens come from FACTMEND_READ_TOKEN and FACTMEND_WRITE_TOKEN.
    """
    options.refuse_server(db)
    settings = Settings(
        host=host,
        read_token=os.environ.get(READ_TOKEN, "").strip() or None,
        write_token=os.environ.get(WRITE_TOKEN, "").strip() or None,
        allowed_hosts=tuple(allow_host or ()),
        max_upload=max_upload * MIB,
    )
    from factmend.server.app import create_app
    from factmend.server.running import Server, listen, url_of

    with (
        connect(
            db,
            graph=graph,
            branch=branch,
            database=database,
            llm=llm,
            method=method,
            reader=reader,
            planner=planner,
            prompts=prompts,
            retriever=retriever,
            detector=detector,
        ) as kb,
        listen(host, port) as listener,
    ):
        if kb.head == EMPTY:
            print_note(f"The graph {graph!r} has no commits yet: check --db, or load facts.")
        if preload:
            hosting.preload(kb)
        ready = f"Serving at {url_of(listener)} (Ctrl-C stops it)"
        Server(create_app(kb, settings), lambda: print(ready, flush=True)).run([listener])
