"""An analyst's question finds the rows of a filing that it does not name."""

import pytest

from researchpack.passages.cut import cut_passages
from researchpack.passages.packing import pack
from researchpack.passages.rank import Ranker

PROSE = "\n\n".join(
    f"Capital spending at yard {n} in 2022 is reported in the cash flow statement, and the "
    f"balance sheet shows what the yard owns. Its sales rose because of ferry order {n}."
    for n in range(60)
)
CONTENTS = [("Consolidated Balance Sheets", "41"), ("Consolidated Statements of Cash Flows", "42")]
BALANCE = [
    ("(In thousands)", "2022", "2021"),
    ("Cash and cash equivalents", "$", "811", "$", "790"),
    ("Trade receivables, net of allowances for doubtful accounts", "1,204", "1,150"),
    ("Inventories", "377", "402"),
    ("Total current assets", "2,392", "2,342"),
    ("Property and equipment, net", "5,016", "4,870"),
    ("Total assets", "7,408", "7,212"),
]
CASH = [
    ("(In thousands)", "2022", "2021"),
    ("Depreciation and amortization", "420", "398"),
    ("Net cash provided by operating activities", "1,310", "1,122"),
    ("Additions to property and equipment", "(566)", "(612)"),
    ("Net cash used in investing activities", "(540)", "(612)"),
    ("Purchases of treasury stock", "(205)", "—"),
]
LAYOUTS = {
    "a cell a line": lambda rows: "\n".join(cell for row in rows for cell in row),
    "a cell a paragraph": lambda rows: " \n\n".join(cell for row in rows for cell in row),
    "a row a line": lambda rows: "\n".join(map(" ".join, rows)),
    "a table": lambda rows: "\n".join(f"| {' | '.join(row)} |" for row in rows),
}


def answer(question, write):
    parts = [write(CONTENTS), PROSE, "Consolidated Balance Shee ts", write(BALANCE)]
    page = "\n\n".join([*parts, "Consolidated Statements of Cash Flows", write(CASH), PROSE])
    return pack(Ranker(cut_passages(page)).closest(question).sentences, 700)[0].text


@pytest.mark.parametrize("write", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(
    ("question", "row"),
    [
        ("What was FY2022 capex? Use the cash flow statement.", CASH[3]),
        ("How much went on buybacks?", CASH[5]),
        ("Net PP&E in 2022, from the balance sheet", BALANCE[5]),
    ],
)
def test_the_row_comes_whole_beneath_its_unit_and_years(question, row, write):
    text = answer(question, write)
    assert write([row]) in text
    assert write(CASH[:1]) in text


def test_a_question_about_causes_is_left_to_the_prose():
    text = answer("Why did sales rise?", LAYOUTS["a table"])
    assert "ferry order" in text
    assert "|" not in text


def test_of_two_filings_the_one_that_is_asked_about_comes_first():
    table = f"Consolidated Statements of Cash Flows\n\n{LAYOUTS['a table'](CASH)}"
    pages = [cut_passages(f"# {name}\n\n{PROSE}\n\n{table}") for name in ("Acme", "Borealis")]
    best = Ranker(*pages).closest("Borealis capex").sentences[:3]
    assert {sentence.source for sentence in best} == {1}
    assert any("(566)" in sentence.text for sentence in best)
