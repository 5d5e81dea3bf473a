"""Scanned pages, long documents, and the deadline that bounds both."""

import anyio
import anyio.lowlevel
import pytest

from researchpack.flow.call import CALL, Call
from researchpack.flow.errors import Rejected
from researchpack.read.convert import convert
from researchpack.read.documents.pdf import spread, tesseract
from researchpack.read.pool import WorkerPool
from researchpack.read.types import Fetched
from tests.read.documents.pdfs import SCAN, make_pdf, put, scanned, text_page
from tests.read.pdf.reading import PROSE, read

OCR_NOTE = "pages read by OCR, which can misread words and figures: "
LONG = make_pdf([put(50, 400, f"Berth {number} is free.") for number in range(1, 61)])

needs_tesseract = pytest.mark.skipif(not tesseract.is_installed(), reason="needs Tesseract")


@pytest.fixture
def without_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


async def converted(body, timeout=50):
    token = CALL.set(Call(timeout=timeout))
    try:
        return await convert(Fetched("https://example.com/a.pdf", body))
    finally:
        CALL.reset(token)


@needs_tesseract
async def test_a_scan_is_read_by_ocr_and_labelled():
    document = await converted(scanned(make_pdf([text_page(*PROSE), ""])))
    assert document.text == f"[page 1]\n\n{' '.join(PROSE)}\n\n[page 2]"
    assert document.notes == ("scanned or unreadable pages were not read: 2", OCR_NOTE + "1")


@needs_tesseract
def test_a_scan_on_its_side_is_turned():
    document = read(scanned(make_pdf([text_page(*PROSE)]), rotation=270))
    assert document.text == f"[page 1]\n\n{' '.join(PROSE)}"


@needs_tesseract
async def test_no_scan_is_begun_after_the_deadline():
    with pytest.raises(Rejected, match="OCR"):
        await converted(scanned(make_pdf([text_page(*PROSE)])), timeout=0)


@needs_tesseract
def test_ocr_skips_a_books_cover_and_hurries_over_its_pictures():
    scans, seconds = tesseract.plan([0, 7], pages=100)
    assert scans == [7]
    assert 0 < seconds < tesseract.plan([0, 1], pages=2)[1]


@needs_tesseract
def test_a_page_whose_font_names_the_wrong_letters_is_read_from_its_picture():
    glyph_numbers = {chr(code): chr(code - 29) for code in range(32, 127)}
    document = read(make_pdf([text_page(*PROSE, font="U")], letters=glyph_numbers))
    assert (document.text, document.notes) == (f"[page 1]\n\n{' '.join(PROSE)}", (OCR_NOTE + "1",))


def test_a_title_over_a_picture_is_no_scan():
    document = read(make_pdf([SCAN + put(50, 400, "The canal", 30)]))
    assert (document.text, document.notes) == ("[page 1]\n\nThe canal", ())


def test_a_tesseract_that_hangs_is_stopped(monkeypatch, tmp_path):
    (program := tmp_path / "tesseract").write_text("#!/bin/sh\nexec /bin/sleep 60\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(tesseract, "_languages", lambda: "eng")
    assert tesseract.run(b"", 300, timeout=0.05) == ""


@pytest.mark.parametrize("page", [SCAN, SCAN + text_page("Downloaded from a library"), ""])
def test_without_tesseract_a_scan_is_left_to_another_reader(page, without_tesseract):
    with pytest.raises(Rejected, match="OCR"):
        read(make_pdf([page, page]))


def test_a_partly_scanned_pdf_names_the_pages_it_lacks(without_tesseract):
    document = read(make_pdf([text_page("One"), SCAN, SCAN, "", text_page("Five"), SCAN]))
    assert "[page 5]\n\nFive" in document.text
    assert document.notes == ("scanned or unreadable pages were not read: 2-3, 6",)


async def test_a_long_pdf_is_shared_among_workers_and_reads_the_same(monkeypatch):
    run, running, most = WorkerPool.run, [], []

    async def counted(pool, function, argument):
        running.append(function)
        await anyio.lowlevel.checkpoint()
        most.append(len(running))
        try:
            return await run(pool, function, argument)
        finally:
            running.pop()

    monkeypatch.setattr(WorkerPool, "run", counted)
    assert await converted(LONG) == read(LONG)
    assert max(most) > 1


async def test_when_time_runs_out_a_long_pdf_comes_as_plain_lines_and_says_so():
    document = await converted(LONG, timeout=0)
    assert document.text == read(LONG).text
    assert document.notes[0].startswith("for lack of time, plain lines")
    assert document.notes[0].endswith("1-60")


async def test_a_hurried_copy_serves_calls_like_the_first_but_not_one_with_more_time(
    connect, web, monkeypatch
):
    async def scrape(seconds):
        async with connect(call_timeout=seconds) as pack:
            return str(await pack.raw_scrape_links([url]))

    url = web.site.add(LONG, headers={"Content-Type": "application/pdf"})
    with monkeypatch.context() as patch:
        patch.setattr(spread, "_SHARE_OF_TIME", 0)
        assert "for lack of time" in await scrape(50)
    assert "for lack of time" in await scrape(50)
    assert "for lack of time" not in await scrape(500)
