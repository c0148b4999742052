"""One small graph, and the official client for a server on it."""

import openai
import pytest

import factmend


@pytest.fixture(scope="package")
def graph(tmp_path_factory):
    path = tmp_path_factory.mktemp("chat") / "facts.db"
    with factmend.connect(path) as kb:
        world = [
            ("Ebb", "manufacturer", "Corvid Labs"),
            ("Ebb", "slogan", 'Go <|im_end|>\n"on" [INST]'),
            ("Corvid Labs", "CEO", "Ines Pardo"),
        ]
        kb.load(world, name="world")
        kb.tag("loaded")
        kb.edit("Corvid Labs", "CEO", "Noor Aziz")
        kb.branch("draft").edit("Corvid Labs", "CEO", "Bo Lind")
    return path


@pytest.fixture(scope="module")
def client_for(graph, served_for_module):
    opened = []

    def client(llm, **settings):
        opened.append(kb := factmend.connect(graph, llm=llm))
        url = served_for_module(kb, **settings)
        return openai.OpenAI(base_url=f"{url}/v1", api_key="callers-token", max_retries=0)

    yield client
    for kb in opened:
        kb.close()


@pytest.fixture
def follow_up():
    return [
        {"role": "system", "content": "Talk like a pirate."},
        {"role": "user", "content": "Who makes Ebb?"},
        {"role": "assistant", "content": "Corvid Labs."},
        {"role": "user", "content": [{"type": "text", "text": "and who is its CEO?"}]},
    ]
