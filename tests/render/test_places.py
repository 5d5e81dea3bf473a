import re

import pytest

from researchpack.render.places import below_title


@pytest.mark.parametrize(
    ("place", "title", "shown"),
    [
        ("What’s new › Seats", "What's New", "Seats"),
        ("Plans › Seats, page 3", "Plans | Acme", "Seats, page 3"),
        ("Plans", "Plans", ""),
        ("Plans › Seats", "Plans and limits", "Plans › Seats"),
        ("Seats › Plans", "Plans", "Seats › Plans"),
        ("★ › Seats", None, "★ › Seats"),
    ],
)
def test_only_the_title_is_left_out_of_a_place(place, title, shown):
    assert below_title(place, title) == shown


async def test_no_reply_repeats_the_title_or_the_heading_above(connect, web):
    said = [
        f"Tier {n} has {n}0 seats. " + f"That holds for {n} years from signing. " * 5
        for n in (1, 2)
    ]
    body = "<h1>Plans</h1><h2>Limits</h2>" + "".join(f"<p>{each}</p>" for each in said)
    url = web.site.add(f"<html><title>Plans</title><body><article>{body}</article></body></html>")
    web.index.set("seats", [url])
    web.llm.always({"matches": [{"q": 1, "p": 1}, {"q": 1, "p": 2}]})
    async with connect("serper", "llm") as pack:
        passages = [
            await pack.search_and_read("seats"),
            await pack.raw_scrape_links(url, focus="seats"),
        ]
        quoted = str(await pack.smart_scrape_links(url, "seats"))
    for reply in passages:
        assert re.findall(r"^\[offset=\d+(.*)\]$", str(reply), re.MULTILINE) == [", Limits"]
    assert quoted.count("(Limits; offset=") == 2
