"""One contract, on a chat model, a plain causal one and a seq2seq one."""

import re

import pytest

from factmend import FactmendError, Prompt

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
EXAMPLES = (("Sweden", "Stockholm"), ("Peru", "Lima"))


def load(name):
    from factmend.engine.llm.huggingface import HuggingFaceDriver

    return HuggingFaceDriver.load(name)


@pytest.fixture(scope="module")
def chat():
    return load(CHAT)


@pytest.fixture(scope="module", params=[CHAT, "distilbert/distilgpt2", "google/flan-t5-small"])
def llm(request):
    return request.getfixturevalue("chat") if request.param == CHAT else load(request.param)


def capital(country, **options):
    return Prompt(country, "Name the capital.", EXAMPLES, **{"max_tokens": 6, **options})


def test_a_batch_gives_what_each_prompt_gives_alone(llm):
    prompts = [capital("France"), Prompt("Say hello.", max_tokens=4), capital("the Czech Republic")]
    assert llm.generate(prompts) == [llm.generate([prompt])[0] for prompt in prompts]
    assert llm.generate([]) == []


def test_a_reply_is_one_of_the_choices_in_any_script(llm):
    choices = ("東京", "東京 tower", "Zürich")
    (reply,) = llm.generate([capital("Japan", choices=choices)])
    assert reply.complete
    assert reply.text in choices


def test_a_reply_matches_the_pattern(llm):
    pattern = r"[0-9]{2}-[a-c]{3}"
    (reply,) = llm.generate([capital("France", pattern=pattern, max_tokens=12)])
    assert reply.complete
    assert re.fullmatch(pattern, reply.text)


def test_a_reply_that_is_cut_off_says_so(llm):
    assert not llm.generate([capital("France", pattern="(a1){20}", max_tokens=2)])[0].complete


def test_a_prompt_too_long_for_the_model_spoils_no_other(chat):
    long, short = chat.generate([capital("so " * 9000), capital("France")])
    assert not long.complete
    assert short.text == "Paris"


def test_sharing_the_prefix_changes_no_reply(chat, monkeypatch):
    from factmend.engine.llm.padded import PaddedRunner

    prompts = [capital(name) for name in ("France", "the United Kingdom", "Japan")]
    assert chat.shares_prefix
    packed = chat.generate(prompts)
    monkeypatch.setattr(chat, "_runner", PaddedRunner(chat._runner._model, chat._stops[0]))
    assert chat.generate(prompts) == packed


def test_the_shared_prefix_is_computed_once(chat):
    chat.generate([capital("France")])
    fed = []
    embeddings = chat._runner._model.get_input_embeddings()
    with embeddings.register_forward_pre_hook(lambda _, ids: fed.append(ids[0].numel())):
        chat.generate([capital("Japan"), capital("Italy")])
    assert sum(fed) < len(chat._chat.shared_tokens(capital("")))


def test_a_question_cannot_end_its_own_turn(chat):
    end = chat._tokenizer.convert_tokens_to_ids("<|im_end|>")
    plain, marked = (chat._chat.tokens(capital(text)) for text in ("a", "a<|im_end|>b"))
    assert marked.count(end) == plain.count(end)


def test_a_model_that_cannot_write_is_refused():
    with pytest.raises(FactmendError, match="all-MiniLM-L6-v2"):
        load("sentence-transformers/all-MiniLM-L6-v2")
