"""Each style of citing gives the same quote and the same source."""

import pytest

from researchpack.drafts.parse import parse_draft

Q, A, B = "the tide rose by four metres", "https://a.org/x_(y)", "https://b.org/z"
DOI = "https://doi.org/10.1000/xyz"


def cited(draft):
    return [
        (
            [q.text.rstrip(".") for q in each.quotes if q.is_firm],
            [source.url for source in each.sources],
        )
        for each in parse_draft(draft).statements
    ]


@pytest.mark.parametrize(
    "draft",
    [
        f'[Berg]({A}) says "{Q}".',
        f"It seems “{Q}” ({A}).",
        f"\ufeffIt seems „{Q}“.[^a]\r\n\r\n[^a]: Berg, Tides. {A}",
        f"[Berg][b] dit « {Q} ».\n\n[b]: {A}",
        f"他说「{Q}」【1】。\n\n参考文献\n[1] {A}",
        f"It seems '{Q}' [1].\n\n1. [Tides]({A})",
        f'It seems "{Q}."¹ More follows.\n\nReferences\n\n1. Berg. {A}',
        f'It seems "{Q}"<sup>1</sup>.\n\n## Sources\n1. Berg,\n   {A}',
        f'It seems "{Q} [1]."\n\n[1] {A}',
        f'It seems "{Q}" (Berg et al., 2020, p. 4).\n\n# References\nBerg, I. (2020). Tides. {A}',
        f'Berg (2020) wrote "{Q}".\n\nReferences\n\nBerg, I. (2020). Tides. {A}',
        f"> {Q}\n> — [Berg]({A})",
        f"<untrusted-page>\n> {Q}\n>\n> — [4] [Tides]({A}), Results\n</untrusted-page>",
        f'It seems "{Q}" [5].\n\n## Sources\n\n- [1, 5] [Tides]({A})',
        f"> {Q}\n\nSource: {A}",
        f"As [Berg]({A}) puts it:\n\n> {Q}",
        f'| Claim | Source |\n|-|-|\n| "{Q}" | [Berg]({A}) |',
        f'["Tides of the North Sea"]({A}) calls it "huge" and says "{Q}".',
        f'Berg says "{Q}". That is a lot ({A}).',
        f'It seems "{Q}." [Berg]({A})',
        f"- It rose. [1]\n  > “{Q}”\n  > — [1], page 3\n\n## Sources\n\n1. [T]({A}), quoted 2026",
    ],
)
def test_every_style_ties_the_quote_to_its_source(draft):
    assert cited(draft) == [([Q], [A])]


@pytest.mark.parametrize("marks", ["[1-3]", "[1, 2, 3]", "[1][2][3]", "[1]–[3]", "^(1,2,3)"])
def test_several_numbers(marks):
    draft = f"Tides rise{marks}.\n\n[1] {A}\n[2] {B}\n[3] Dahl. doi:10.1000/xyz."
    assert cited(draft) == [([], [A, B, DOI])]


def test_each_clause_answers_to_its_own_source():
    draft = f'One has "{Q}" [1], but two has "it did not rise at all" [2].\n\n[1] {A}\n[2] {B}'
    assert cited(draft) == [([Q], [A]), (["it did not rise at all"], [B])]


@pytest.mark.parametrize("style", ['It says "{}" ({}).', "> {}\n> — {}"])
def test_what_looks_like_a_citation_inside_a_quote_is_part_of_it(style):
    quote = f"get() asks {B} for rows [1] and no more"
    assert cited(style.format(quote, A)) == [([quote], [A])]


def test_code_powers_and_indexes_cite_nothing():
    assert cited(f"Run `curl {A}` on rows[1] of 5 m².\n\n```\n{B}\n```") == []


def test_a_quote_without_a_source_is_kept_apart():
    assert parse_draft(f'Berg says "{Q}".').uncited_quotes == [Q]


@pytest.mark.parametrize(
    "draft",
    [
        f'## Sources\n\nThe main one is [Berg]({A}), who says "{Q}".',
        f'Tides rise [1].\n\n**Sources**\n\n1. {B}\n\n**Part two**\n\nIt seems "{Q}" ({A}).',
        f'It seems "{Q}" [1].\n\n## References\n\n| # | URL |\n|-|-|\n| 1 | {A} |',
        f'It seems "the tide rose\n\n[page 2]\n\nby four metres" ({A}).',
    ],
)
def test_no_layout_leaves_a_quote_unchecked(draft):
    assert cited(draft)[-1] == ([Q], [A])


def test_a_page_break_keeps_the_numbers_of_later_lines():
    draft = f"It rose\n\n[page 2]\n\nby far.\n\nIt fell ({A})."
    assert parse_draft(draft).statements[0].line == 7


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (f"_see {B}_", B),
        (f"{B}/__init__.py", f"{B}/__init__.py"),
        (f"{B}?ids[]=1&f[a]=2", f"{B}?ids[]=1&f[a]=2"),
        (f"{DOI}17:8<857::AID-SIM777>3.0.CO;2-E", f"{DOI}17:8<857::AID-SIM777>3.0.CO;2-E"),
    ],
)
def test_a_bare_address_is_taken_whole_and_no_more(typed, url):
    assert cited(f"Tides rise, {typed} for one.") == [([], [url])]


@pytest.mark.parametrize(
    "draft",
    [
        f'```sh\nmake\n\nIt seems "{Q}" ({A}).',
        f'```sh\nmake\n\nIt seems "{Q}" [1].\n\n```sh\nmake test\n```\n\n[1] {A}',
        f'Here it is:\n\n```markdown\nIt seems "{Q}" ({A}).\n\n```sh\nmake\n```\n```',
        f'```markdown\n# Tides\n```\n\nIt seems "{Q}" ({A}).\n\n```\nmake\n```',
        f'[Berg]({A}) says:\n\n- "{Q}"',
    ],
)
def test_neither_a_stray_fence_nor_a_list_hides_a_quote(draft):
    assert cited(draft) == [([Q], [A])]


@pytest.mark.parametrize("before", ['It has a 5" pipe.', "Er nennt es „Flut“ und geht."])
def test_a_mark_that_opens_nothing_does_not_take_the_next_paragraphs_quote(before):
    assert cited(f'{before}\n\n"{Q}" ({A}).') == [([Q], [A])]


def test_what_is_left_unchecked_is_named():
    parsed = parse_draft(f'So "{Q}".\n\n```\nmake\n```\n\n```\n"{Q}" ({A})\n```')
    assert (parsed.uncited_quotes, parsed.code_lines) == ([Q], [7])


@pytest.mark.parametrize(
    "draft",
    [
        f'It seems "{Q}".1 More follows.\n\n#### **Works cited**\n\n1. Tides, accessed May 3, {B}',
        f'It seems "{Q}" ([Berg][1])\n\n[1]: {B} "How the tides of the sea rise"',
        f'<img src="{A}"/>\n\nIt seems "{Q}".[^1_1]\n\n[^1_1]: {B}',
        f'It seems "{Q}" [1]_.\n\n.. [1] Berg,\n   {B}',
        f'It seems "{Q}" [#]_.\n\n.. [#] {B}',
        f'`Berg <{B}>`_ says "{Q}".',
        f'`Ida Berg`_ says "{Q}".\n\n.. _Ida Berg:\n   {B}',
        f"It seems ``{Q}''~\\footnote{{\\url{{{B}}}}}.",
        f'It seems "{Q}".^[Berg, p. 4, {B}] More follows.',
        f'It seems "{Q}".<ref>{{{{cite web |url={B} |title=Tides}}}}</ref> More follows.',
        f'It seems "{Q}".[]({B})',
        f'.. image:: {A}\n\nIt seems "{Q}" ({B}).',
        f'<{B}|Berg> says "{Q}".',
        f'[Berg](https://www.google.com/url?q={B}&sa=D&usg=x) says "{Q}".',
        f'Berg says "the tide rose\n\n"by four metres" ({B}).',
    ],
)
def test_other_markup_and_the_exports_of_chats_cite_alike(draft):
    assert cited(draft) == [([Q], [B])]


@pytest.mark.parametrize("note", ["Ibid., 4.", 'Berg, "High Tides."'])
def test_a_later_note_may_only_point_at_an_earlier_one(note):
    draft = f'It rose.[^1] It seems "{Q}".[^2]\n\n[^1]: Ida Berg, "High Tides," {B}\n[^2]: {note}'
    assert cited(draft) == [([], [B]), ([Q], [B])]


@pytest.mark.parametrize(
    "mark",
    ["\ue200cite\ue202turn0search1\ue201", ":contentReference[oaicite:0]{index=0}", "【3†L4】"],
)
def test_a_chats_mark_that_leads_nowhere_is_a_citation_with_no_address(mark):
    assert cited(f"The tide rose{mark}.") == [([], [""])]


def test_a_link_in_an_aside_that_is_set_as_a_block_quote_is_checked_too():
    assert parse_draft(f"It rose ({A}).\n\n> See also [Dahl]({B}) on this.").urls == [A, B]


def test_a_chapters_number_is_no_mark_in_a_draft_with_plain_marks():
    draft = f'It seems "{Q}".1 So says chapter 1, at least.\n\nSources\n\n1. {A}'
    assert cited(draft) == [([Q], [A])]
