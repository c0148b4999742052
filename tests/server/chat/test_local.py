"""Replies from a driver, and from the graph alone."""

import openai
import pytest

from factmend import Reply

TOOLS = [{"type": "function", "function": {"name": "add"}}]
HELLO = [{"role": "user", "content": "Hello"}]


class Parrot:
    name = "parrot"

    def generate(self, prompts):
        self.prompts = prompts
        if "endless" in prompts[0].text:
            return [Reply("", complete=False) for _ in prompts]
        return [Reply("Arr,\nmatey.", p.max_tokens > 3, 20, 4) for p in prompts]


@pytest.fixture(scope="module")
def parrot():
    return Parrot()


@pytest.fixture(scope="module")
def driven(client_for, parrot):
    return client_for(parrot).chat.completions


@pytest.fixture(scope="module")
def bare(client_for):
    return client_for(None).chat.completions


def test_a_driver_is_given_the_whole_chat_and_the_facts(driven, parrot, follow_up):
    reply = driven.create(model="x", messages=follow_up, max_tokens=3, stop="END", temperature=0.5)
    (prompt,) = parrot.prompts
    assert prompt.instructions.startswith("Talk like a pirate.")
    assert "Noor Aziz" in prompt.instructions
    assert prompt.examples == (("Who makes Ebb?", "Corvid Labs."),)
    assert (prompt.text, prompt.stop, prompt.temperature) == ("and who is its CEO?", ("END",), 0.5)
    (choice,) = reply.choices
    assert (choice.message.content, choice.finish_reason) == ("Arr,\nmatey.", "length")
    assert (reply.model, reply.usage.total_tokens) == ("parrot", 24)
    assert reply.factmend["answer"] == "Noor Aziz"


def test_other_chats_reach_it_with_nothing_added(driven, parrot):
    reply = driven.with_raw_response.create(model="x", messages=HELLO, n=2, top_p=0.9)
    assert [(p.instructions, p.text, p.stop) for p in parrot.prompts] == [("", "Hello", ())] * 2
    assert not hasattr(reply.parse(), "factmend")
    assert reply.headers["x-factmend-unused"] == "top_p"


def test_its_stream_adds_up_to_the_reply(driven, follow_up):
    usage = {"include_usage": True}
    with driven.stream(model="x", messages=follow_up, stream_options=usage) as stream:
        chunks = [event.chunk for event in stream if event.type == "chunk"]
        final = stream.get_final_completion()
    assert (final.choices[0].message.content, final.usage.total_tokens) == ("Arr,\nmatey.", 24)
    assert sum(hasattr(chunk, "factmend") for chunk in chunks) == 1


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ({"tools": TOOLS}, "cannot honour tools"),
        ({"response_format": {"type": "json_object"}}, "cannot honour response_format"),
        ({"messages": [*HELLO, {"role": "tool", "content": "4"}]}, "tool's call or result"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "other than text"),
        ({"messages": [{"role": "system", "content": "Hi"}]}, "a turn of the user's"),
        ({"messages": [{"role": "user", "content": "endless"}]}, "context length"),
        ({"max_tokens": 0}, "max_tokens"),
    ],
)
def test_what_a_driver_cannot_honour_is_refused(driven, more, reason):
    with pytest.raises(openai.APIStatusError, match=reason) as refusal:
        driven.create(**{"model": "x", "messages": HELLO} | more)
    assert refusal.value.status_code < 500


def test_with_no_model_the_reply_is_the_graphs_answer(bare, follow_up):
    assert bare.create(model="x", messages=follow_up).choices[0].message.content == "Noor Aziz"
    chunks = bare.create(model="x@draft", messages=follow_up, stream=True, tools=TOOLS)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "Bo Lind"


@pytest.mark.parametrize("text", ["Who is the CEO of Microsoft?", "", "Sing! " * 1000], ids=len)
def test_or_says_that_it_is_not_known(bare, text):
    reply = bare.create(model="x", messages=[{"role": "user", "content": text}])
    assert reply.choices[0].message.content == "That is not known."
    assert reply.factmend["hops"] == []


def test_the_rest_of_the_protocol_is_refused_with_what_is_served(client_for):
    client = client_for(None)
    for call in (client.embeddings.create, client.responses.create):
        with pytest.raises(openai.NotFoundError) as refusal:
            call(model="x", input="Hello")
        assert refusal.value.body["message"].startswith("Only chat completions")
    with pytest.raises(openai.NotFoundError, match="no model 'other'"):
        client.models.retrieve("other")
