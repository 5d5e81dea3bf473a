import re

from hypothesis import given, settings
from hypothesis import strategies as st

from researchpack.flow.errors import Throttled
from researchpack.render.reply import Report
from researchpack.render.search import SearchReply
from researchpack.search.fusion import fuse
from researchpack.search.types import Answer, Hit, Results
from researchpack.text.size import weigh


def render(answers, max_chars=0, offset=0):
    report = Report(max_chars=max_chars)
    return SearchReply(
        report=report, answers=answers, ranking=fuse(answers), offset=offset
    ).render()


def batch(queries, word="word ", relaxed=False):
    return [
        Answer(
            f"query {n} {word * 20}",
            Results(
                tuple(Hit(f"https://a.org/{n + 3 * k}", word * 5, word * 30) for k in range(4)),
                relaxed=f"looser {n} {word * 20}" if relaxed else None,
            ),
        )
        for n in range(queries)
    ]


@settings(max_examples=15)
@given(
    st.integers(1, 50), st.integers(3000, 20_000), st.sampled_from(["word ", "界"]), st.booleans()
)
def test_parts_fit_the_budget_and_join_up(queries, budget, word, relaxed):
    answers = batch(queries, word, relaxed)
    ranks, offset = [], 0
    while offset is not None:
        part = render(answers, budget, offset)
        assert weigh(part) <= budget
        ranks += re.findall(r"^\*\*(\d+)\. ", part, re.MULTILINE)
        following = re.search(r"repeat with `offset=(\d+)`", part)
        offset = following and int(following[1])
    assert ranks == [str(result.rank) for result in fuse(answers)]


def test_notes_do_not_crowd_out_results():
    failed = [Answer(f"lost {n} {'x' * 70}", error=Throttled("rate limited")) for n in range(45)]
    text = render(batch(5, relaxed=True) + failed, 3000)
    assert "45 not searched (rate limited)" in text
    assert "**1. " in text
    assert "do not fit; raise max_chars" in text


def test_an_offset_past_the_end_says_so():
    assert "`offset=9` is past the last rank, 4" in render(batch(1), offset=9)


def test_relaxed_hits_are_not_filed_under_the_written_query():
    hits = (Hit("https://a.org/"),)
    text = render([Answer('site:b.org "uv"', Results(hits, relaxed="uv"))])
    assert 'No results for `site:b.org "uv"`; relaxed to `uv`' in text


def test_other_peoples_text_stays_text():
    hit = Hit("https://a.org/x) [y](z", "a](https://evil.org) | b", "\n## Forged\n![x](y)")
    text = render([Answer("a | b", Results((hit,)))])
    assert "**1. [a\\](https://evil.org) \\| b](https://a.org/x%29%20[y]%28z)**" in text
    assert "\n## Forged" not in text
