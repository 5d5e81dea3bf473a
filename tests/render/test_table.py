import pytest

from researchpack.text.size import weigh


def add(web, text):
    return web.site.add(text, headers={"Content-Type": "text/markdown"})


async def test_a_row_a_page_and_a_column_a_facet(connect, web):
    first = add(web, "The seat cap is 40.\n\n## Price\n\nThe price is $12 | month.")
    second, gone = add(web, "The seat cap is 9."), web.site.page("missing")
    async with connect("llm", scrape_chain="direct") as pack:
        reply = await pack.smart_scrape_links([first, second, gone], "cap | price", layout="Table")
    table, failures = str(reply).split("<untrusted-page>\n")[1].split("\n</untrusted-page>")
    assert table.splitlines() == [
        "| Page | cap | price |",
        "|---|---|---|",
        rf"| {first} | The seat cap is 40 (offset=0) | The price is $12 \| month (offset=31) |",
        f"| {second} | The seat cap is 9 (offset=0) | not found |",
    ]
    assert f"## {gone}\n❌" in failures


@pytest.mark.parametrize("accounts", [(), ("llm",)])
async def test_a_cell_with_no_checked_label_quotes_the_page(connect, web, accounts):
    url = add(web, "The **seat** cap is 40.")
    web.llm.always({"matches": [{"q": 1, "p": [1], "label": "50 seats"}]})
    async with connect(*accounts) as pack:
        text = str(await pack.smart_scrape_links([url], "seat cap", layout="table"))
    assert "| closest: “The seat cap is 40.” (offset=0) |" in text
    assert "50 seats" not in text


async def test_rows_that_do_not_fit_are_counted(connect, web):
    urls = [add(web, f"The seat cap is {n}.") for n in range(12)]
    async with connect("llm") as pack:
        reply = await pack.smart_scrape_links(urls, "seat cap", layout="table", max_chars=700)
    text = reply.render()
    assert weigh(text) <= 700
    assert f"The last {12 - text.count('offset=')} rows do not fit" in text


LIMITS = """| Item | Limit | Comment |
| --- | --- | --- |
| archive size | 9 TB |  |
| guests per room | 12 |  |
| desks per room | 30 | bounded by the maximum guests per archive of this size |
"""


@pytest.mark.parametrize(
    ("facet", "row"),
    [
        ("maximum guests per room", "guests per room · 12"),
        ("maximum archive size", "archive size · 9 TB"),
    ],
)
async def test_with_no_model_a_cell_has_the_row_that_the_facet_names(connect, web, facet, row):
    async with connect() as pack:
        text = str(await pack.smart_scrape_links([add(web, LIMITS)], facet, layout="table"))
    assert f"| closest: “{row}” (offset=0) |" in text
    assert "ranked, not judged" in text


async def test_with_no_model_a_cell_goes_beyond_the_title_of_an_item(connect, web):
    page = (
        "1. **Maximum Archive Size**\n\n   Every archive consists of one or more volumes of equal "
        "length.\n\n   With the largest volumes, an archive can grow to a size of 9 terabytes."
    )
    async with connect() as pack:
        reply = await pack.smart_scrape_links(
            [add(web, page)], "maximum archive size", layout="table"
        )
    assert "9 terabytes" in str(reply)


async def test_with_no_model_a_cell_spends_nothing_on_a_bare_title(connect, web):
    size = "An archive can grow to a size of 9 terabytes with the largest volumes. " * 15
    page = f"1. **Maximum Archive Size**\n\n```\narchive --size\n```\n\n{size}"
    async with connect() as pack:
        reply = await pack.smart_scrape_links(
            [add(web, page)], "maximum archive size", layout="table"
        )
    assert "9 terabytes" in str(reply) and "Maximum Archive" not in str(reply)
