"""A method that needs no model, and what the server's tests do again and again."""

import http.client
import json
import threading
import time
from urllib.parse import urlsplit

import httpx2

from factmend import Answer, FactmendError, Status

WORLD = b"""subject,relation,object
Tidewater,author,Mara Voss
Mara Voss,country of birth,Norland
Norland,capital,Ebbford
"""
EDIT = {"subject": "Norland", "relation": "capital", "object": "Tidemouth"}


class Lookups:
    """It answers a name with what the graph says of it. While `gate` is clear, a batch waits."""

    def __init__(self):
        self.batches = []
        self.entered, self.gate = threading.Event(), threading.Event()
        self.gate.set()

    def prepare(self, snapshot, llm):
        pass

    def answer(self, items):
        self.batches.append([item.question for item in items])
        self.entered.set()
        assert self.gate.wait(60)
        return list(map(self._answer, items))

    def _answer(self, item):
        if item.question == "refuse":
            raise FactmendError("That cannot be asked.")
        if item.question == "crash":
            raise RuntimeError("a secret of the server's")
        hops = [f for e in item.view.entities_meant(item.question) for f in item.view.facts(e)]
        values = [str(hop.object) for hop in hops] + [passage.text for passage in item.passages]
        status = Status.ANSWERED if values else Status.UNKNOWN
        return Answer(item.question, ", ".join(values), values, status, hops, [], item.view.version)


def client(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)


def connection(url):
    """For a request that a well-behaved client would not send, or that is left under way."""
    return http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)


def begin(url, path, document):
    begun = connection(url)
    begun.request("POST", path, json.dumps(document), {"Content-Type": "application/json"})
    return begun


def begin_upload(url, path, sent, length):
    begun = connection(url)
    begun.request("POST", path, sent, {"Content-Length": str(length)})
    return begun


def finish(begun):
    response = begun.getresponse()
    document = json.loads(response.read())
    begun.close()
    return response.status, document


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
