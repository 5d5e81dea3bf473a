from types import SimpleNamespace

import pytest

from researchpack.research import gather
from tests.fakes import llm


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(gather, "SLOW_FREE_READ", 30)  # a busy machine is not a slow site
    monkeypatch.setattr(gather, "SLOW_SEARCH", 30)


@pytest.fixture
def publish(web):
    def publish(title, *paragraphs):
        text = "\n\n".join([f"# {title}", *paragraphs])
        return web.site.add(text, headers={"Content-Type": "text/markdown"})

    return publish


@pytest.fixture
def bridge(web, publish):
    """A question whose last part can be searched for only with the answer to the one before."""
    facts = SimpleNamespace(
        length="The Varde bridge is 412 metres long, from one bank to the other.",
        designer="The Varde bridge was designed by Ines Okafor, after a public contest.",
        born="Ines Okafor was born in the harbour town of Tromsund.",
        question="How long is the Varde bridge? Who designed the Varde bridge? "
        "Where was that person born?",
    )
    facts.urls = [
        publish("Facts", facts.length),
        publish("History", facts.designer),
        publish("A life", facts.born),
    ]
    web.index.set("*", [])
    for asked, url in zip(facts.question.split("? ")[:2], facts.urls, strict=False):
        web.index.set(asked, [url])
        web.index.set(f"{asked}?", [url])
    for query in ("Where was Ines Okafor born", "Ines Okafor person born"):
        web.index.set(query, facts.urls[2:])
    return facts


@pytest.fixture
def model(web):
    """`model(write=reply)` answers that prompt so, and the others as usual."""
    openings = {"plan": "You plan", "review": "You steer", "write": "You write part"}
    openings |= {"repair": "These sentences", "extract": "You find"}

    def model(**replies):
        def answer(call):
            prompt = llm.text_of(call.json["messages"])
            for name, reply in replies.items():
                if prompt.startswith(openings[name]):
                    return reply(prompt) if callable(reply) else reply
            return llm.answer(call.json["messages"])

        web.llm.always(answer)

    model.prompts = lambda name: [p for p in web.llm.prompts if p.startswith(openings[name])]
    return model
