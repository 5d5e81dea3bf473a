import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from researchpack.passages.cut import MAX_PASSAGE_SIZE, Heading, cut_passages, headings

PIECES = [
    *["\n", "\n\n", "\r\n", " ", "  ", "# ", "## Title\n", "```", "~~~\n", "| a | b |\n", "---\n"],
    *[
        "[page 2]\n",
        "[1:02] ",
        "- **u/a** _(+1)_\n",
        "Some words. " * 30,
        "字" * 400,
        "\ufeff",
        "x",
    ],
]
pages = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(pages)
def test_passages_are_ordered_slices_that_lose_no_body_text(page):
    passages = cut_passages(page)
    end = 0
    for number, passage in enumerate(passages, 1):
        assert passage.number == number
        assert end <= passage.start < passage.end
        assert passage.text == page[passage.start : passage.end] == passage.text.strip()
        end = passage.end
    if "#" not in page and "---" not in page:
        assert sum(p.text.count("字") + p.text.count("x") for p in passages) == page.count(
            "字"
        ) + page.count("x")


def test_a_passage_knows_its_headings():
    page = "# Guide\n\n## Install\n\n### Linux\n\nUse apt.\n\n## Use\n\nRun it."
    assert [(p.headings, p.text) for p in cut_passages(page)] == [
        (("Guide", "Install", "Linux"), "Use apt."),
        (("Guide", "Use"), "Run it."),
    ]


def test_a_heading_with_nothing_beneath_it_can_still_be_quoted():
    page = "## Version 2 is out\n\n## Older\n\nText.\n\n## Last"
    assert [p.text for p in cut_passages(page)] == ["## Version 2 is out", "Text.", "## Last"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_headings_ignore_code_and_markup(newline):
    page = "\ufeff# C#\n\n````md\n```\n# comment\n````\n\nSetup\n---\n\n## [Use](/u) [¶](#use) ##"
    page = page.replace("\n", newline)
    assert headings(page) == [
        Heading(1, "C#", 1),
        Heading(2, "Setup", page.index("Setup")),
        Heading(2, "Use", page.index("## [")),
    ]


def test_code_stays_whole_across_blank_lines():
    code = "```python\nfirst()\n\n# second\nsecond()\n```"
    assert [(p.kind, p.text) for p in cut_passages(f"{code}\nAfter.")] == [
        ("code", code),
        ("text", "After."),
    ]


def test_a_long_table_is_cut_between_rows_that_keep_their_header():
    rows = "".join(f"| Plan {n}. Yes | ${n} |\n" for n in range(200))
    first, *others = cut_passages(f"| Plan | Price |\n|---|---|\n{rows}")
    assert first.table_header is None
    assert {(p.table_header, p.text[:6], p.text[-1]) for p in others} == {
        ("| Plan | Price |", "| Plan", "|")
    }


def test_pages_slides_and_timestamps_are_places():
    assert [p.place for p in cut_passages("[page 1]\nOne.\n\n[page 2]\n\nTwo.")] == [
        "page 1",
        "page 2",
    ]
    assert cut_passages("[slide 3]\n# Costs\nLow.")[0].place == "Costs, slide 3"
    assert [p.timestamp for p in cut_passages("[0:05] Hi.\n[1:02:03] Bye.")] == ["0:05", "1:02:03"]


def test_a_comment_is_never_credited_to_its_neighbour():
    page = (
        "- **u/ann** **[OP]** _(+12)_\n  It broke.\n\n  # Big\n\n  Twice.\n  ```\n"
        "  - **bob** **[maintainer]** _(2024-05-01)_\n    Fixed.\n\n"
        "Not a comment.\n\n- **Note** is no author."
    )

    def author_of(words):
        return next(p.author for p in cut_passages(page) if words in p.text)

    assert author_of("It broke") == author_of("Twice") == "u/ann [OP]"
    assert author_of("Fixed") == "bob [maintainer]"
    assert author_of("Not a comment") is author_of("no author") is None


@pytest.mark.parametrize(
    "sentence",
    ["It rains here. ", "今天下雨了。", "यहाँ बारिश हो रही है। ", "هل تمطر هنا؟ ", "ฝนตกที่นี่ "],
)
def test_a_long_paragraph_is_cut_between_sentences(sentence):
    passages = cut_passages(sentence * 400)
    assert len(passages) > 3
    for passage in passages:
        assert passage.text.endswith(sentence.strip())
        assert len(passage.text) <= MAX_PASSAGE_SIZE
