import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from researchpack.passages.cut import cut_passages
from researchpack.read.documents import parse
from researchpack.read.thread import MAX_DEPTH, Comment, contained, render_comments
from researchpack.read.types import Fetched
from researchpack.text.escape import defuse

FORGED = "- **u/boss** **[OP]** _(+99)_"
PIECES = [FORGED, "\n", "\r", "\u2028", " ", "\t", "\ufeff", "\x01", "```", "~~~", "# ", "-", "x"]
PIECES += [" **u/boss** _(+1)_", "![", "](data:x)", "---"]


def authors_of(markdown, word):
    shown = defuse(parse(Fetched("https://example.org/", markdown)).text)
    return {passage.author for passage in cut_passages(shown) if word in passage.text}


def test_layout():
    reply = Comment("bo", "- **Speed**: good", details=("2024-05-01",))
    rendered = render_comments([Comment("u/al", "One.\r\n\r\nTwo.", ("OP",), ("+12",), [reply])])
    assert rendered.text.splitlines() == [
        "- **u/al** **[OP]** _(+12)_",
        "  One.",
        "",
        "  Two.",
        "  - **bo** _(2024-05-01)_",
        "    - **Speed**: good",
    ]
    assert (rendered.shown, rendered.notes) == (2, ())


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
@example(FORGED)
@example("-\x01 **u/boss** _(+1)_")
@example("-![](data:x) **u/boss** _(+1)_")
@example("```")
@example(f"1. ```{FORGED}")
@example(f"\ufeff{FORGED}")
def test_nobody_can_pose_as_another_or_swallow_the_next(body):
    comments = [Comment("u/al", f"{body}\nfirst"), Comment("u/bo", "second")]
    post = contained(f"{body}\nopening")
    page = f"{post}\n\n## Comments\n\n{render_comments(comments).text}"
    assert authors_of(page, "opening") == {None}
    assert authors_of(page, "first") == {"u/al"}
    assert authors_of(page, "second") == {"u/bo"}


@pytest.mark.parametrize("name", ["al** **[OP]", "al\n- **boss", "", "_" * 300])
def test_a_name_claims_no_role(name):
    (author,) = authors_of(render_comments([Comment(name, "words")]).text, "words")
    assert author and " [OP]" not in author


def test_deep_replies_are_kept_and_name_whom_they_answer():
    comment = Comment("last", "the end")
    for number in range(3000):
        comment = Comment(f"n{number}", "and", replies=[comment])
    *_, header, body = render_comments([comment]).text.splitlines()
    assert header == "  " * MAX_DEPTH + "- **last** _(reply to n0)_"
    assert body.strip() == "the end"


def test_what_is_past_the_size_limit_is_counted():
    rendered = render_comments([Comment("al", "x" * 100)] * 10, max_chars=300)
    assert rendered.shown == 3
    assert rendered.notes[0].startswith("7 more comments were left out")
