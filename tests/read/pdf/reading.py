from researchpack.read.documents import parse
from researchpack.read.types import Fetched
from tests.read.documents.pdfs import make_pdf

PROSE = (
    "The lock keeper opens the gates at dawn, and the boats that have",
    "waited overnight go through in the order in which they arrived at",
    "the basin, unless one of them carries fish or fresh vegetables.",
)


def read(body):
    return parse(Fetched("https://example.com/download.html", body, "text/html"))


def page_text(*content, **options):
    """The Markdown of one page, without its mark."""
    return read(make_pdf(["".join(content)], **options)).text.removeprefix("[page 1]\n\n")
