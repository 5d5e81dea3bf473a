"""The research loop, from a question to a report."""

import re

import pytest

from researchpack import InvalidInput, ProviderError
from researchpack.inquiry import limits
from researchpack.library.types import KeptPage
from tests.fakes import research_answers


def sentences(reply):
    paragraphs = [*reply.outcome.answer]
    paragraphs += [each for part in reply.outcome.sections for each in part.paragraphs]
    return [statement for paragraph in paragraphs for statement in paragraph]


def quoted(reply):
    return {quote.text: quote.url for quote in reply.outcome.quotes}


async def test_a_later_pass_searches_with_what_an_earlier_one_found(connect, web, bridge):
    async with connect("serper", "llm") as pack:
        reply = await pack.research(bridge.question)
    facts = [bridge.length, bridge.designer, bridge.born]
    assert (reply.status, quoted(reply)) == ("finished", dict(zip(facts, bridge.urls, strict=True)))
    assert web.serper.queries[2:] == ["Where was Ines Okafor born"]
    for statement in sentences(reply):
        assert [statement.text] == [reply.outcome.quotes[n - 1].text for n in statement.quotes]
    text = str(reply)
    assert text.split("\n\n")[2].startswith(f"{bridge.length} [1] ")
    assert re.findall("^## (.*)", text, re.M)[2:] == [
        "Where was Ines Okafor born?",
        "Sources",
        "Cost",
    ]
    spent = web.llm.tokens_in + web.llm.tokens_out
    assert f"2 passes, 3 searches, 3 pages read, {spent:,} LLM tokens, 3 serper credits" in text


async def test_with_no_model_it_follows_a_name_and_gives_quotes(connect, bridge):
    async with connect("serper") as pack:
        reply = await pack.research(bridge.question)
    last = reply.outcome.sections[-1]
    assert (last.question, last.is_confirmed) == ("Where was that person born?", False)
    assert bridge.born in [reply.outcome.quotes[number - 1].text for number in last.quotes]
    assert f"> {bridge.born}" in str(reply) and "No model has checked" in str(reply)
    assert not sentences(reply)


async def test_with_no_model_it_follows_a_link_but_not_off_the_site(connect, web, publish):
    detail = publish("Tolls", "The toll for a lorry on the bridge is 14 crowns.")
    start = publish("Bridge", f"Each lorry pays a toll on the bridge: see the [tolls]({detail}).")
    web.index.set("*", [start])
    async with connect("serper") as pack:
        assert "14 crowns" in str(await pack.research("bridge toll for a lorry"))
        reply = await pack.research("bridge toll for a lorry", site="127.0.0.3")
    assert set(quoted(reply).values()) == {start}


@pytest.mark.parametrize("services", [("serper",), ("serper", "llm")])
async def test_with_no_evidence_it_says_so_and_writes_nothing(connect, web, model, services):
    web.index.set("*", [web.site.page("missing")])
    async with connect(*services) as pack:
        text = str(await pack.research("How long is the Varde bridge?", depth="deep"))
    assert text.startswith("⚠️") and "No evidence was found, so nothing was written." in text
    assert "## Not found\n\n- **How long is the Varde bridge?**" in text
    assert "Could not read" in text and not model.prompts("write")


async def test_deep_research_stops_when_a_pass_adds_nothing(connect, web, bridge, model):
    again = iter(range(9))
    model(review=lambda _: {"next": [{"part": 1, "queries": [f"more {next(again)}"]}]})
    async with connect("serper", "llm") as pack:
        outcome = (await pack.research("How long is the Varde bridge?", depth="deep")).outcome
    assert (outcome.passes, outcome.stopped) == (2, "the last pass added nothing")


PLANTED = [
    "The bridge carries 987,654 cars a day [1].",
    "The bridge is long ([source](https://never-read.example/a)) [1].",
    "The bridge is described at www.never-read.example [1].",
    "The bridge is [very long](//never-read.example) [1].",
    'The bridge was called "a never-read marvel" [1].',
    "The bridge is never-read and has no citation.",
    "The bridge is never-read and has a false one [7].",
    "The bridge is 412 metres long [1] and never-read [2-4].",
]


@pytest.mark.parametrize("mends", [True, False])
async def test_an_unsupported_sentence_is_repaired_once_or_removed(connect, bridge, model, mends):
    good = "It spans 412 metres, e.g. Bank to bank.[1]"
    mended = ["It reaches from one bank to the other [1]." if mends else PLANTED[0], *PLANTED[1:]]
    model(
        plan={"parts": [{"question": "How long is the Varde bridge? https://never-read.example"}]},
        write={"paragraphs": [" ".join([good, *PLANTED[:4]]), " ".join(PLANTED[4:])]},
        repair={"sentences": mended},
    )
    async with connect("serper", "llm") as pack:
        reply = await pack.research("How long is the Varde bridge?")
        exported = str(await pack.research_log("export", reply.log))
    for text in (str(reply), reply.html(), reply.json(), exported):
        assert "412 metres, e.g. Bank to bank." in text
        assert not re.search(r"\b987\b|never-read", text)
    assert len(sentences(reply)) == 1 + mends and len(model.prompts("repair")) == 1
    assert f"{+mends} repaired, {len(PLANTED) - mends} removed" in str(reply)


async def test_a_figure_planted_in_the_plan_heads_no_section(connect, web, bridge, model):
    parts = [{"question": "Is the Varde bridge long, at 987,654?", "queries": ["span"]}]
    model(plan={"parts": [*parts, "Who designed the Varde bridge?"]})
    web.index.set("span", bridge.urls[:1])
    async with connect("serper", "llm") as pack:
        text = str(await pack.research("Tell me about the Varde bridge"))
    assert "## Is the Varde bridge long" in text and "987,654" not in text


async def test_copies_count_once_and_disagreements_are_shown(connect, web, publish, model):
    claim = "The Varde bridge is {} metres long, according to the survey that followed its opening."
    urls = [publish(name, claim.format(n)) for name, n in [("A", 412), ("B", 412), ("C", 398)]]
    web.index.set("*", urls)
    pointers = {"matches": [{"q": 1, "p": [1]}, {"q": 1, "p": [2]}]}
    model(extract=pointers | {"contradictions": [{"p": [1, 2], "label": "412 or 398 metres"}]})
    async with connect("serper", "llm") as pack:
        reply = await pack.research("How long is the Varde bridge?")
    assert model.prompts("extract")[0].count("412") == 1
    assert [(q.url, q.also_at) for q in reply.outcome.quotes] == [
        (urls[0], (urls[1],)),
        (urls[2], ()),
    ]
    assert "## Where sources disagree\n\n- 412 or 398 metres [1, 2]" in str(reply)


@pytest.mark.parametrize("max_tokens", [5000, 9000, 16_000])
async def test_max_tokens_holds_and_leaves_enough_to_write(connect, web, max_tokens):
    facts = [f"The {name} plan allows 40 seats." for name in ("basic", "team", "large", "gold")]
    for fact in facts:
        web.index.set(fact[:-10], [web.site.page(fact=fact) for _ in range(3)])
    question = " ".join(f"{fact[:-10]}?" for fact in facts)
    async with connect("serper", "llm") as pack:
        reply = await pack.research(question, depth="deep", max_tokens=max_tokens)
    assert reply.outcome.cost.tokens == web.llm.tokens_in + web.llm.tokens_out <= max_tokens
    assert reply.status == "finished" and sentences(reply)
    assert all(fact in " ".join(quoted(reply)) for fact in facts)


async def test_a_fallback_model_is_not_asked_past_the_limit(connect, web, bridge):
    web.llm.behave(hidden_thinking=2900)
    web.llm.always("No JSON.")
    async with connect("serper", "llm", llm_fallback_model="other") as pack:
        reply = await pack.research(bridge.question, max_tokens=5000)
    assert set(web.llm.models) == {web.llm.model}
    assert reply.outcome.cost.tokens > 2 * 2900  # cut off while thinking, and asked again
    assert "max_tokens was reached" in str(reply).replace("\\", "")


@pytest.mark.parametrize("limit", [{"searches": 3}, {"pages": 5}])
async def test_no_search_or_page_goes_past_its_limit(connect, web, monkeypatch, limit):
    deep = limits.Limits(**vars(limits.LIMITS["deep"]) | limit)
    monkeypatch.setitem(limits.LIMITS, "deep", deep)
    async with connect("serper") as pack:
        reply = await pack.research(
            "red seats? green seats? blue seats? " * 2 + "a b c?", depth="deep"
        )
    [(name, most)] = limit.items()
    assert {"searches": len(web.serper.queries), "pages": len(web.site.requests)}[name] == most
    assert reply.outcome.stopped == f"the limit of {most} {name} was reached"


async def test_a_collection_is_researched_without_the_web(connect, web, bridge):
    texts = [bridge.length, bridge.designer, bridge.born]
    pages = [KeptPage(f"https://notes.example/{n}", "Note", t, 0) for n, t in enumerate(texts)]
    async with connect("serper", "llm") as pack:
        collections = pack.engine.collections
        await collections.write(await collections.create("local", "notes", "folder", "/n"), pages)
        reply = await pack.research(bridge.question, collection=" Notes ")
        with pytest.raises(ProviderError, match='no collection named "nodes"'):
            await pack.research(bridge.question, collection="nodes")
    assert quoted(reply) == {page.text: page.url for page in pages}
    assert not web.serper.requests and not web.site.requests


async def test_a_long_report_gives_up_its_quotes_before_its_sources(connect, web, model):
    web.index.set("*", [web.site.page(fact=f"Tier {n} allows {n}0 seats.") for n in range(4)])
    model(extract={"matches": [{"q": 1, "p": [1, 2, 3, 4, 5]}]}, write=research_answers.write)
    async with connect("serper", "llm") as pack:
        whole = await pack.research("tier seats")
        budget = len(str(whole)) - 500
        text = str(await pack.research(log=whole.log, max_chars=budget))
    assert len(text) <= budget and "shortened to fit" in text and "## Cost" in text


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"question": " ? "}, "give a question"),
        ({"question": "a", "max_tokens": 100}, "at least 5,000"),
        ({"question": "a", "collection": "b", "site": "c.com"}, "site is for searching the web"),
        ({"question": "a", "depth": "bottomless"}, "depth"),
    ],
)
async def test_bad_arguments_are_named(connect, arguments, complaint):
    async with connect("serper") as pack:
        with pytest.raises(InvalidInput, match=complaint):
            await pack.research(**arguments)


@pytest.mark.parametrize(
    "written",
    [
        "It spans 412 metres, says `metres()` [1].",
        '{"paragraphs": ["It spans 412 metres, says `metres()` [1]. And it was cut of',
    ],
)
async def test_bare_prose_and_a_cut_answer_keep_their_sentences(connect, bridge, model, written):
    model(write=written)
    async with connect("serper", "llm") as pack:
        reply = await pack.research("How long is the Varde bridge?")
    assert [each.text for each in sentences(reply)] == ["It spans 412 metres, says `metres()`."]


@pytest.mark.parametrize(
    ("missing", "is_shown"),
    [("its width", True), ("None.", False), ("why 987 fell", False), ("www.a.example", False)],
)
async def test_an_answer_in_part_names_what_is_missing(connect, bridge, model, missing, is_shown):
    model(write={"paragraphs": ["It spans 412 metres [1]."], "missing": missing})
    async with connect("serper", "llm") as pack:
        text = str(await pack.research("How long is the Varde bridge?"))
    assert ("## Not found" in text, missing in text) == (is_shown, is_shown)


async def test_a_quote_takes_the_rest_of_its_list_and_its_code(connect, web, publish):
    items = [f"{n}. Drawback {n} is that{' it goes on' * 25}." for n in range(1, 7)]
    listing = ["The journal has disadvantages:", "\n".join(items)]
    example = ["## Use", "Add the following to switch the cache on. " * 5, "```\ncache = on\n```"]
    web.index.set("*", [publish("Journal", *listing, *example)])
    async with connect("serper", "llm") as pack:
        reply = await pack.research("Journal disadvantages? Switch the cache?")
    first, second = quoted(reply)
    assert all(item in first for item in items) and "cache = on" in second


async def test_a_small_budget_keeps_the_answer_and_its_sources(connect, bridge):
    async with connect("serper", "llm") as pack:
        text = str(await pack.research(bridge.question, max_chars=1000))
    assert "Left out to fit max_chars" in text and f"{bridge.born} [3]" in text
    assert all(url in text for url in bridge.urls) and len(text) <= 1000


async def test_one_unusable_answer_costs_only_its_own_section(connect, web, bridge):
    web.llm.fail("empty", when=lambda call: "\n1. How long" in call.json["messages"][-1]["content"])
    async with connect("serper", "llm") as pack:
        reply = await pack.research(bridge.question)
    assert reply.status == "finished" and f"> {bridge.length}" in str(reply)
    assert [bool(part.paragraphs) for part in reply.outcome.sections] == [False, True, True]
