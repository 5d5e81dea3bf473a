import math

from researchpack.llm.ask import NO_MODEL, Asker, Fallback, Question


def about(numbers):
    text = "".join(f"Item {n} has many plain words. " * 200 for n in numbers)
    return Question("extract", text, lambda _: list(numbers), max_tokens=50)


async def test_what_overflows_is_asked_in_halves_and_that_size_is_not_tried_again(web, connect):
    web.llm.always("{}")
    web.llm.behave(context_tokens=5000)
    async with connect("llm") as pack:
        asker = Asker(pack.engine.models, "extractor", math.inf)
        answers = [answer async for answer in asker.ask_in_parts(range(8), about)]
    assert answers == [[0, 1], [2, 3], [4, 5], [6, 7]]
    assert asker.reason is None
    assert len(web.llm.requests) == 4 + 2  # all eight, and the first four


async def test_an_item_that_overflows_alone_says_why(web, connect):
    web.llm.behave(context_tokens=1000)
    async with connect("llm") as pack:
        asker = Asker(pack.engine.models, "extractor", math.inf)
        [answer] = [answer async for answer in asker.ask_in_parts([1], about)]
    assert "too long" in answer.reason
    assert asker.reason == answer.reason


async def test_no_model_is_a_reason_too(connect):
    async with connect() as pack:
        asker = Asker(pack.engine.models, "extractor", math.inf)
        assert await asker.ask(about([1])) == Fallback(NO_MODEL)
