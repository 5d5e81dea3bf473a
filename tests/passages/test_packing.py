import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from researchpack.passages.cut import cut_passages
from researchpack.passages.packing import pack
from researchpack.passages.sentences import cut_sentences
from researchpack.text.escape import FENCE_CLOSE, defuse
from researchpack.text.size import UNLIMITED, weigh

PAD = "and this goes on for long enough to stand as a sentence by itself, as most real ones do too"


def shown(page, *wanted, budget=UNLIMITED):
    """The sentences that hold these words, packed."""
    sentences = cut_sentences(cut_passages(page))
    best = [next(s for s in sentences if word in s.text) for word in wanted]
    return pack(best, budget)[0].text


def prose(*names):
    return " ".join(f"{name} is the subject here, {PAD}." for name in names)


def test_sentences_come_in_page_order_with_each_cut_marked():
    page = f"# Plans\n\n{prose('Ash', 'Birch', 'Cedar', 'Elm', 'Fir', 'Oak')}"
    assert shown(page, "Fir", "Birch", "Cedar") == (
        f"[offset={page.index('Birch')}, Plans]\n… {prose('Birch', 'Cedar')} … {prose('Fir')} …"
    )


def test_a_sentence_that_does_not_fit_makes_way_for_a_shorter_one():
    page = f"{prose('Ash')}\n\n# B\n\nBirch {PAD * 4}.\n\n# C\n\nCedar is short."
    text = shown(page, "Ash", "Birch", "Cedar", budget=200)
    assert "Ash" in text and "Cedar" in text and "Birch" not in text


def test_the_last_room_does_not_go_to_a_term_without_its_definition():
    page = f"{prose('Ash')}\n\n# B\n\nBirch {PAD * 4}.\n\n# C\n\nCedar\n\n# D\n\nElm is like this:"
    assert "Cedar" in shown(page, "Ash", "Cedar", "Elm", budget=220)
    assert shown(page, "Ash", "Birch", "Cedar", "Elm", budget=220) == shown(page, "Ash")


def test_a_label_does_not_repeat_the_heading_of_the_label_above():
    page = f"# Trees\n\n## A\n\n{prose('Ash')}\n\n## B\n\n{prose('Birch')}"
    assert re.findall(r"\[offset=\d+, (.*)]", shown(page, "Ash", "Birch")) == ["Trees › A", "B"]


def test_the_best_sentence_is_cut_short_sooner_than_left_out():
    assert re.fullmatch(r"\[offset=0]\nAsh and .* …", shown(f"Ash {PAD * 4}.", "Ash", budget=120))


def test_a_row_keeps_its_header_once():
    rows = "".join(f"| plan{n}x | {PAD} | {n} |\n" for n in range(40))
    text = shown(f"| Plan | About | Seats |\n|---|---|---|\n{rows}", "plan30x", "plan33x")
    assert text.splitlines()[1:4] == ["| Plan | About | Seats |", "…", f"| plan30x | {PAD} | 30 |"]
    assert text.count("Seats") == 1
    assert text.endswith("… (table goes on)")


@pytest.mark.parametrize("term", ["`--soft`", "**Latency**", "[`open`](/a#open)(*file*)"])
def test_a_definition_keeps_its_term_and_not_the_one_before(term):
    page = (
        f"`--hard`\n\n{prose('Ash', 'Birch')}\n\n{term}\n\n{prose('Elm', 'Fir')}\n\n{prose('Oak')}"
    )
    text = shown(page, "Oak")
    assert re.search("soft|Latency|open", text.splitlines()[1])
    assert "hard" not in text and "Fir" not in text


def test_a_list_keeps_its_opening_and_says_when_it_goes_on():
    items = "".join(f"- {prose(f'Item{n}x')}\n" for n in range(20))
    page = f"{prose('Ash', 'Birch')} We never collect:\n\n{items}\n{prose('Elm')}"
    middle, last = shown(page, "Item12x"), shown(page, "Item19x")
    assert middle.splitlines()[1:3] == ["We never collect:", "…"]
    assert middle.endswith("… (list goes on)")
    assert "goes on)" not in last
    assert "collect" not in shown(page, "Elm")


def test_links_lose_their_targets_but_code_is_left_alone():
    page = 'Call [`get`](https://a.example/get_(x) "Get") as `rows[0](key)` ![tick](t.png).'
    assert shown(page, "Call").endswith("Call `get` as `rows[0](key)` tick.")


def test_a_sentence_that_a_pdf_wrapped_is_shown_whole():
    wrapped = f"The name of a package {PAD},\nASCII letters and digits {PAD}, and\nnothing else."
    assert wrapped in shown(f"{prose('Ash')}\n{wrapped}\n{prose('Elm')}", "ASCII")


pieces = ["Word after word. " * 4, "\n\n", "漢字。" * 9, "```\n", "\n# T\n", "\n- item", ":", "`a`"]
pieces += [FENCE_CLOSE, "\n| a | b |\n|---|---|\n", "| 1 | 2 |\n", "[a](b)", "\n## https://a.b\n"]
pages = st.lists(st.sampled_from(pieces), max_size=80).map("".join)


@given(st.lists(pages, min_size=1, max_size=3), st.integers(0, 1500), st.randoms())
def test_the_budget_holds_in_any_order_with_the_pages_costs(texts, budget, random):
    sentences = [s for at, text in enumerate(texts) for s in cut_sentences(cut_passages(text), at)]
    random.shuffle(sentences)
    packed = pack(sentences, budget, lambda _: 30)
    assert sum(weigh(defuse(page.text)) + 30 for page in packed.values()) <= budget


@given(pages)
def test_sentences_hold_all_of_their_passages(page):
    passages = cut_passages(page)
    held = "".join(page[s.start : s.end] for s in cut_sentences(passages))
    assert "".join(held.split()) == "".join("".join(p.text for p in passages).split())


@pytest.mark.parametrize(
    "wanted", [["v0 "], ["v100 "], ["v199 "], ["v0 ", "v199 "], ["v100 ", "Ash"], ["v0 ", "v70 "]]
)
@pytest.mark.parametrize("budget", [300, UNLIMITED])
def test_each_part_of_a_long_code_block_is_opened_and_closed(wanted, budget):
    code = "\n".join(f"v{n} = compute({n})" for n in range(200))
    text = shown(f"```python\n{code}\n```\n\n{prose('Ash')}", *wanted, budget=budget)
    parts = re.split(r"^```.*$", text, flags=re.M)
    assert len(parts) % 2 == 1
    assert "compute" in parts[1]
    assert "compute" not in "".join(parts[::2])
    assert "Ash" not in "".join(parts[1::2])


@pytest.mark.parametrize("row", [5, 70])
def test_a_row_comes_beneath_both_rows_of_a_grouped_header(row):
    head = ["| | Years ended December 31 | Years ended December 31 |", "| Dock | 2022 | 2021 |"]
    rows = [f"| Dock {n} east | 1,{n:03} | 2,{n:03} |" for n in range(80)]
    page = "\n".join([head[0], "|---|---|---|", head[1], *rows])
    assert shown(page, f"Dock {row} ").split("\n")[1:4] == [*head, "…"]
    assert shown(page, "Years").count("2022") == 1


def test_a_short_sentence_in_any_script_may_fill_the_last_room():
    page = "\n\n".join(
        ["# 港\n\n六点开门。", "# 码头\n\n" + "很长" * 60 + "。", "# 费\n\n包括水电。"]
    )
    assert "包括水电。" in shown(page, "六点", "很长", "水电", budget=250)
