"""Tables, with and without rules, and what only looks like one."""

import pytest

from tests.read.documents.pdfs import put, rule, text_page
from tests.read.pdf.reading import PROSE, page_text

ACCOUNTS = [
    ["Item", "In", "Out"],
    ["Tolls", "5,100", ""],
    ["Repairs", "", "2,750"],
    ["Shop", "900", "400"],
]


def cells(rows, step=20, columns=(55, 205, 305)):
    return "".join(
        put(x, 686 - step * index, text)
        for index, row in enumerate(rows)
        for x, text in zip(columns, row, strict=False)
        if text
    )


def across(*levels):
    return "".join(rule(50, y, 400, y) for y in levels)


def down(top, bottom, places=(50, 200, 300, 400)):
    return "".join(rule(x, top, x, bottom) for x in places)


def markdown(head, *rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


@pytest.mark.parametrize(
    "rules",
    [
        across(700, 680, 660, 640, 620) + down(700, 620),
        across(700, 680, 620) + down(700, 620),
        across(700, 680, 620),
        "q 0.9 g 50 680 350 20 re 50 640 350 20 re f Q ",
        "",
    ],
    ids=["lattice", "ruled columns", "three rules", "stripes", "bare"],
)
def test_empty_cells_keep_values_in_their_columns(rules):
    text = page_text(rules, text_page(*PROSE), cells(ACCOUNTS), text_page(*PROSE, top=610))
    assert text.split("\n\n") == [" ".join(PROSE), markdown(*ACCOUNTS), " ".join(PROSE)]


def test_a_table_drawn_column_by_column_is_still_a_table():
    drawn = [
        cells([[row[n]] for row in ACCOUNTS], columns=[x]) for n, x in enumerate((55, 205, 305))
    ]
    assert page_text(*drawn) == markdown(*ACCOUNTS)


def test_a_merged_cells_value_stands_in_its_first_row_and_column():
    rules = across(700, 680, 640) + rule(200, 660, 400, 660)
    rules += down(700, 640, (50, 200, 400)) + down(680, 640, (300,))
    text = put(55, 686, "Port") + put(290, 686, "Fees") + put(55, 652, "Oslo")
    text += cells([[], ["", "day", "40"], ["", "week", "55"]])
    expected = markdown(["Port", "Fees", ""], ["Oslo", "day", "40"], ["", "week", "55"])
    assert page_text(rules, text) == expected


def test_a_label_that_wraps_stays_one_cell_and_figures_never_share_one():
    rows = [
        ACCOUNTS[0],
        ["Tolls from boats that"],
        ["stay overnight", "7", "8"],
        ["Shop", "9", "4"],
    ]
    assert page_text(across(698, 682, 638), cells(rows, step=14)) == markdown(
        ACCOUNTS[0], ["Tolls from boats that stay overnight", "7", "8"], ["Shop", "9", "4"]
    )


def test_a_currency_sign_stays_with_its_figure():
    rows = [[name, "$", "1,200", "$", "900"] for name in ("Tolls", "Shop", "Rent")]
    text = page_text(cells(rows, columns=(55, 200, 240, 300, 340)))
    assert text.endswith("\n| Rent | $ 1,200 | $ 900 |")


def test_a_title_and_a_note_inside_the_frame_stay_outside_the_table():
    rules = across(720, 700, 680, 660, 640, 620, 600) + down(720, 600, (50, 400))
    text = put(55, 706, "Table 1. Accounts") + cells(ACCOUNTS) + put(55, 606, "Source: the keeper")
    assert page_text(rules, down(700, 620, (200, 300)), text).split("\n\n") == [
        "Table 1. Accounts",
        markdown(*ACCOUNTS),
        "Source: the keeper",
    ]


def test_a_table_that_goes_on_from_another_page_gets_no_false_head():
    text = page_text(put(55, 715, "Accounts") + put(305, 715, "12"), cells(ACCOUNTS[1:] * 2))
    assert text == "Accounts 12\n\n" + markdown(["", "", ""], *ACCOUNTS[1:] * 2)


def test_a_table_of_contents_stays_lines():
    rows = [["Locks", "3"], ["Weirs", "9"], ["Tolls", "14"]]
    assert page_text(cells(rows, step=14)) == "Locks 3\nWeirs 9\nTolls 14"


def test_code_in_a_frame_with_a_rule_under_each_line_is_no_table():
    lines = [put(55, 686 - 14 * n, f"make {n}", font="M") for n in range(4)]
    rules = across(*range(697, 640, -14)) + down(697, 641, (50, 400))
    assert "```\nmake 0\nmake 1" in page_text(text_page(*PROSE), rules, *lines)


def test_a_ruled_table_may_be_nearly_empty():
    rows = [["Day", *"ABCDEFGHIJK"], *([f"May {n}", *[""] * 11] for n in range(1, 20))]
    rows[3][7] = "X"
    walls = [50, *range(100, 431, 30)]
    rules = "".join(rule(50, y, 430, y) for y in range(700, 299, -20)) + down(700, 300, walls)
    assert page_text(rules, cells(rows, columns=[x + 5 for x in walls])) == markdown(*rows)


def test_rules_around_a_pages_columns_make_no_table():
    rules = "".join(rule(40, y, 610, y) for y in (740, 710, 300)) + down(740, 300, (40, 335, 610))
    heads = put(50, 720, "News") + put(340, 720, "Views")
    lines = [line[:50] for line in PROSE * 8]
    columns = text_page(*lines, top=700) + text_page(*lines, left=340, top=700)
    assert "|" not in page_text(rules, heads, columns)


def test_a_numbered_list_is_no_table():
    rows = [["1.", "Call ahead."], ["2.", "Wait outside."], ["3.", "Moor."]]
    assert (
        page_text(cells(rows, columns=(55, 80))) == "1. Call ahead.\n\n2. Wait outside.\n\n3. Moor."
    )


def test_widely_justified_lines_are_no_table():
    lines = ["boats wait their turn", "until each gate opens", "when both levels match"]
    assert page_text("12 Tw ", text_page(*lines)) == " ".join(lines)


def test_a_heading_underlined_across_columns_stands_over_the_first_of_them():
    rows = [["", "", "Half year", "Whole"], ["", "2022", "2021", "2021"]]
    rows += [[name, "510", "(49 )", "75"] for name in ("Tolls", "Fees", "Shop")]
    text = page_text(cells(rows, columns=(55, 205, 305, 405)), rule(203, 682, 360, 682))
    assert text.startswith("|  | Half year |  |  |\n")
    assert "|  | 2022 | 2021 | Whole 2021 |" in text
    assert "| Tolls | 510 | (49) | 75 |" in text


def test_a_sentence_between_two_tables_parts_them():
    rows = [*ACCOUNTS, [], ["Last year was as follows:"], [], *ACCOUNTS]
    assert page_text(cells(rows, step=14)).split("\n\n") == [
        markdown(*ACCOUNTS),
        "Last year was as follows:",
        markdown(*ACCOUNTS),
    ]


def test_a_heading_taller_than_the_others_keeps_its_first_line():
    rows = [["", "", "Tons"], ["Item", "In", "Sent"], *ACCOUNTS[1:]]
    assert page_text(cells(rows, step=13)).startswith("| Item | In | Tons Sent |")


def test_a_currency_sign_close_behind_a_figure_belongs_to_the_next_column():
    rows = [["Item", "", "2022", "2021"], ["Tolls", "$", "5,100 $", "4,900"]]
    rows += [[name, "", "2,750", "1,300"] for name in ("Fees", "Shop")]
    assert "| Tolls | $ 5,100 | $ 4,900 |" in page_text(cells(rows, columns=(55, 180, 205, 305)))


def test_rules_between_groups_of_rows_do_not_make_each_group_one_row():
    rows = [
        ("Boat", "Kind", "Where it lies in winter"),
        ("Otter", "ketch", "ashore"),
        ("Heron", "yawl", "afloat"),
        ("Tern", "sloop", "upriver"),
        ("Puffin", "cutter", "abroad"),
        ("Gull", "dinghy", "indoors"),
    ]
    page = [rule(45, y, 320, y) for y in (711, 696, 668, 640, 626)]
    for number, row in enumerate(rows):
        page += [put(50 + 80 * n, 700 - 14 * number, cell) for n, cell in enumerate(row)]
    assert page_text(*page).split("\n")[2:] == [f"| {' | '.join(row)} |" for row in rows[1:]]
