"""mode=image on raw-scrape-links."""

import io
import random
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from PIL import Image

from researchpack.tools.pictures import MOST_BYTES
from tests.read.documents.pdfs import make_pdf, put

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
TEXT = "The boats come in on the evening tide and leave again at dawn."
PDF = make_pdf(
    [
        f"q {colour} rg 200 300 200 200 re f Q {put(50, 740, heading, 20)} {put(50, 700, TEXT)}"
        for colour, heading in (("1 0 0", "Berths"), ("0 1 0", "Fees"), ("0 0 1", "Tides"))
    ]
)


def saved(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def middle(data):
    image = Image.open(io.BytesIO(data))
    return image.getpixel((image.width // 2, image.height // 2))


@pytest.fixture
def show(connect):
    async def show(*urls, settings=None, **options):
        async with connect(**settings or {}) as pack:
            return await pack.raw_scrape_links(list(urls), mode="image", **options)

    return show


@pytest.mark.parametrize(
    ("anchor", "section", "colours"),
    [
        ("", None, [RED]),
        ("#page=3", None, [BLUE]),
        ("", "2-9", [GREEN, BLUE]),
        ("", "Fees", [GREEN]),
    ],
)
async def test_the_pages_that_are_named_are_drawn(show, web, anchor, section, colours):
    reply = await show(web.site.add(PDF) + anchor, section=section)
    assert [middle(picture.data) for picture in reply.pictures()] == colours
    assert f"Picture 1: page {reply.pictures()[0].page} of 3" in str(reply)
    assert "Note:" not in str(reply)


async def test_a_call_has_a_bounded_number_and_size_of_pictures(show, web):
    noise = saved(Image.frombytes("L", (2000, 900), random.Random(0).randbytes(1_800_000)))
    pdf = web.site.add(PDF)
    reply = await show(f"{pdf}#page=1-3", f"{pdf}#page=2", *(web.site.add(noise) for _ in "abc"))
    assert [picture.page for picture in reply.pictures()] == [1, 2, None, None]
    assert sum(len(picture.data) for picture in reply.pictures()) <= MOST_BYTES
    assert max(picture.width for picture in reply.pictures()) <= 1568
    assert "continue with page=2" in str(reply)
    assert "Picture 2: page 2" in str(reply)
    assert "at most 4 pictures" in str(reply)


async def test_an_image_is_upright_and_on_white(show, web):
    turned = Image.Exif()
    turned[0x0112] = 6
    photo = saved(Image.new("RGB", (40, 20)), "JPEG", exif=turned)
    clear, deep = saved(Image.new("RGBA", (9, 9))), saved(Image.new("I;16", (9, 9), 0x8000))
    first, second, third = (await show(*map(web.site.add, (photo, clear, deep)))).pictures()
    assert (first.width, first.height) == (20, 40)
    assert (middle(second.data), middle(third.data)) == (WHITE, (128, 128, 128))


async def test_what_cannot_be_shown_fails_alone_and_says_why(show, web):
    png = saved(Image.effect_noise((64, 64), 50))
    header = b"IHDR" + struct.pack(">IIBBBBB", 9000, 9000, 8, 0, 0, 0, 0)
    huge = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    for url, reason in (
        (web.site.add(huge), "more pixels than the limit"),
        (web.site.add(png[:200]), "damaged"),
        (web.site.add(PDF) + "#page=4", "the PDF has 3"),
        (web.site.page(), "without mode=image"),
        (web.site.add("", status=404), "HTTP 404"),
    ):
        reply = await show(url, web.site.add(png))
        assert reason in str(reply.readings[0].error)
        assert len(reply.pictures()) == 1


async def test_the_address_guard_applies_after_a_redirect(show, web):
    private = web.site.add(PDF, host=5)
    url = web.site.redirect(private, host=0)
    reply = await show(url, settings={"fetch_allow_hosts": "127.0.0.2"})
    assert reply.readings[0].error.code == "REFUSED"
    assert not web.site.visits(private)


async def test_no_site_is_contacted_if_the_chain_has_no_direct_reader(show, web):
    url = web.site.add(PDF)
    assert "SCRAPE_CHAIN" in str(await show(url, settings={"scrape_chain": "jina"}))
    assert not web.site.visits(url)


async def test_a_doi_shows_its_open_pdf(show, web):
    web.openalex.works[0].pdf = web.site.add(PDF)
    reply = await show("doi:10.1038/nature14539#page=2")
    assert middle(reply.pictures()[0].data) == GREEN


def test_the_command_saves_the_picture(configure, tmp_path, monkeypatch):
    configure()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "a.pdf").write_bytes(PDF)
    command = ["-m", "researchpack", "scrape", "a.pdf", "--mode", "image", "--section", "3"]
    output = subprocess.check_output([sys.executable, *command], text=True)
    assert middle(Path(output.rpartition("saved as ")[2].strip()).read_bytes()) == BLUE
