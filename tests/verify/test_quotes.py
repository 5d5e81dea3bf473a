import pytest
from hypothesis import given
from hypothesis import strategies as st

from researchpack.verify import matching, quotes
from researchpack.verify.quotes import closest_passage, find_quote

PAGE = """# Plans

The **Team** plan allows 140 seats, isn’t sold in the “EU” — see [the terms](https://x.org/t_(a)).
It can't be
paused. Storage costs $1.50 per GB and works at -5 degrees. The oﬃce has a café.

## Limits

| Plan | Requests |
|---|---|
| Free | 1,200 |

- first item
- second snake\\_case item

> Quoted over
> two lines.

```python
if size > 2*3:
    stop()
```

免费版最多支持40个席位。
"""


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("The Team plan allows 140 seats", "The **Team** plan allows 140 seats"),
        ('"the team  plan\r\nallows 140 seats."', "The **Team** plan allows 140 seats"),
        ("\ufeff…allows\u00a0140 seats...", "allows 140 seats"),
        ('isn\'t sold in the "EU" - see the terms', "isn’t sold in the “EU” — see [the terms"),
        ("see the terms. It can’t be paused.", None),
        ("The office has a cafe\u0301", "The oﬃce has a café"),
        ("sold in the ‘EU’\u200b", "sold in the “EU”"),
        ("Plan Requests Free 1,200", None),
        ("Free | 1,200", "Free | 1,200"),
        ("first item second snake_case item", "first item\n- second snake\\_case item"),
        ("- first item - second snake_case", "first item\n- second snake\\_case"),
        ("Requests | |---|---| | Free", None),
        ("Quoted over two lines.", "Quoted over\n> two lines."),
        ("`if size > 2*3: stop()`", "if size > 2*3:\n    stop()"),
        ("最多支持 40 个席位", "最多支持40个席位"),
    ],
)
def test_layout_and_typography_may_differ(typed, kept):
    quote = find_quote(typed, PAGE)
    assert quote.text in PAGE
    assert quote.text == (kept or quote.text)


@pytest.mark.parametrize(
    "typed",
    [
        "allows 141 seats",
        "40 seats",
        "plan allows 14",
        "plan permits 140 seats",
        "The plan allows 140 seats",
        "140 seats ... The Team plan",
        "The Team plan ... 40 seats",
        "It can",
        "costs $150 per GB",
        "costs $1,50 per GB",
        "costs €1.50 per GB",
        "50 per GB",
        "works at 5 degrees",
        "5 degrees",
        "Free 1200",
        "size < 2*3",
        "size > 23",
        "最多支持4个席位",
        "**",
        ".",
    ],
)
def test_words_and_numbers_may_not(typed):
    assert find_quote(typed, PAGE) is None


@pytest.mark.parametrize(
    ("typed", "page"),
    [
        ("200 euros", "It costs 1 200 euros."),
        ("It costs 1", "It costs 1\u202f200 euros."),
        ("40 °C", "It works at –40 °C."),
        ("40 °C", "It works at −40 °C."),
        ("-40 °C", "It works at 30-40 °C."),
        ("5度", "气温-5度"),
        ("$40 a share", "It made -$40 a share."),
        ("The dose is 10", "The dose is 10^6."),
        ("The dose is 10", "The dose is 10⁻⁶."),
        ("The dose is 2", "The dose is 2 × 10^6."),
        ("6 cells", "It has 10^6 cells."),
        ("5 per step", "It is 1e-5 per step."),
        ("It grew by 40", "It grew by 40 %."),
        ("5 ms", "It takes <5 ms."),
        ("5 ms", "It takes ≥ 5 ms."),
    ],
)
def test_part_of_a_quantity_is_no_quote(typed, page):
    assert find_quote(typed, page) is None
    assert find_quote(page, page)


@pytest.mark.parametrize(
    ("typed", "page"),
    [
        ("-40 °C", "It works at –40 °C."),
        ("10-20 seats", "It has 10–20 seats."),
        ("1 200 euros", "It costs 1\u202f200 euros."),
        ("200 euros", "It was 1 200 euros, and is now 200 euros."),
        ("200 euros", "| 1 | 200 euros |"),
        ("5 ms is enough", "> 5 ms is enough"),
        ("5 ms", "| fast<br>5 ms |"),
        ("5 ms", "fast -> 5 ms"),
    ],
)
def test_a_whole_quantity_is_one(typed, page):
    assert find_quote(typed, page)


@pytest.mark.parametrize("gap", [" ... ", "…", " [...] ", " . . . "])
def test_an_ellipsis_may_leave_words_out_and_the_page_fills_them_in(gap):
    quote = find_quote(f"The Team{gap}140 seats{gap}isn't sold in the", PAGE)
    assert quote.text == "The **Team** plan allows 140 seats, isn’t sold in the"


def test_an_ellipsis_neither_hides_a_negation_nor_joins_distant_words():
    assert not find_quote("WAL does ... work over NFS", "WAL does not work over NFS.")
    assert not find_quote("WAL does ... work", f"WAL does this. {'And so on. ' * 99} Others work.")


def test_a_quote_comes_with_its_whole_sentence():
    page = "It is fast. WAL does not work over a network filesystem, sadly. Use a disk."
    quote = find_quote("work over a network filesystem", page)
    assert quote.in_sentence == "WAL does not work over a network filesystem, sadly."
    assert find_quote("It is fast", page).sentence == ""


@pytest.mark.parametrize("shift", range(-24, 12, 3))
def test_a_windows_edge_neither_hides_a_quote_nor_cuts_a_number(shift):
    page = f"{'x' * (quotes.WINDOW_CHARS + shift)} The cap is 140 seats. {'y ' * 9000}"
    assert find_quote("cap is 140 seats", page)
    assert not find_quote("40 seats", page)


def test_a_misquote_is_matched_only_where_its_letters_are(monkeypatch):
    page = "The cap is 40 seats. " * 50_000 + "\n\nThe fee is 9 euros a month."
    monkeypatch.setattr(quotes, "Matcher", None)
    assert not find_quote("The fee is 8 euros", page)
    assert closest_passage("The fee is 8 euros", page).endswith("9 euros a month.")


def test_a_page_is_tokenised_once_however_many_quotes_are_sought(monkeypatch):
    tokenised, tokens = [], matching._Tokens
    monkeypatch.setattr(matching, "_Tokens", lambda text: tokenised.append(text) or tokens(text))
    finder = quotes.QuoteFinder("".join(f"Plan {n} has {n + 1} seats. " for n in range(50)))
    assert all(next(finder.find(f"Plan {n} has {n + 1} seats")) for n in range(50))
    assert len(tokenised) == 1


def test_a_picture_or_a_note_inside_a_quote_hides_it_on_no_long_page():
    filler = "The moon is far, and the tide is high. It is ruled by law.\n\n" * 3000
    page = f"{filler}The tide[12] is ruled ![a chart](c.png) by the moon.\n\n{filler}"
    assert find_quote("The tide is ruled by the moon", page)


def test_a_quote_knows_its_place():
    assert find_quote("Free 1,200", PAGE).place == "Plans › Limits"
    assert find_quote("stop()", PAGE).is_code


@given(st.lists(st.text("ab1 .*_-'\n[]()“é", min_size=1), min_size=1).map(" word ".join))
def test_a_whole_page_quotes_itself(page):
    page = f"First {page} last"
    assert find_quote(page, page).text == page
