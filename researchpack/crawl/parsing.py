"""The part of a crawl that runs in worker processes, so that it can use every core."""

import gzip
import hashlib
import io
import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace

from researchpack.flow.errors import ProviderError
from researchpack.read.documents import parse
from researchpack.read.links import absolute, markdown_links
from researchpack.read.types import Document, Fetched, PageLink, Sign, Verdict
from researchpack.read.verdict import judge
from researchpack.text.escape import defuse, one_line
from researchpack.text.markdown import without_targets

SITEMAP_BYTES = 50 * 2**20  # unpacked; this and the next are the limits of sitemaps.org
SITEMAP_URLS = 50_000
LONGEST_TITLE = 300


@dataclass(frozen=True)
class Converted:
    verdict: Verdict
    title: str | None
    text: str
    links: list[PageLink]
    digest: str  # of its words, which a copy at another address shares
    moved_to: str | None = None  # where a stub sends its visitors


@dataclass(frozen=True)
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def convert_page(fetched: Fetched) -> Converted:
    from researchpack.read.signs import stub_target

    document = parse(replace(fetched, with_links=True))
    links = list(document.links) if document.html else markdown_links(document.text, fetched.url)
    target = stub_target(document.html) if Sign.LEAVES in document.signs else None
    moved_to = target and absolute(target, fetched.url)
    return converted(document, judge(fetched, document), links, moved_to)


def converted(
    document: Document, verdict: Verdict, links: list[PageLink], moved_to: str | None = None
) -> Converted:
    text = defuse(document.text)
    title = one_line(defuse(document.title), LONGEST_TITLE) if document.title else None
    digest = hashlib.sha256(f"{title}\n{without_targets(text)}".encode()).hexdigest()[:24]
    return Converted(verdict, title, text, links, digest, moved_to)


def parse_sitemap(fetched: Fetched) -> Sitemap:
    """XML, a feed or a list of addresses, perhaps gzipped. A web page in its place has none."""
    body = fetched.body
    assert isinstance(body, bytes)
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(SITEMAP_BYTES)
        except (OSError, EOFError, zlib.error):
            raise ProviderError("its gzip is damaged") from None
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith(b"<"):
        return _from_xml(body, fetched.url)
    lines = (line.strip() for line in body.decode(errors="replace").splitlines())
    return Sitemap([line for line in lines if line.startswith("http")][:SITEMAP_URLS])


def _from_xml(body: bytes, url: str) -> Sitemap:
    from lxml import etree

    found = Sitemap()
    tags = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
    entries = etree.iterparse(io.BytesIO(body), tag=tags, resolve_entities=False, recover=True)
    with suppress(etree.XMLSyntaxError):  # what came before the damage still counts
        for _, entry in entries:
            # Only a direct child, as image:loc lies deeper.
            for place in entry.iterchildren("{*}loc", "{*}link"):
                if address := (place.text or place.get("href") or "").strip():
                    is_index = entry.tag.endswith("sitemap")
                    (found.sitemaps if is_index else found.pages).append(absolute(address, url))
                    break
            entry.clear()
            if len(found.pages) + len(found.sitemaps) >= SITEMAP_URLS:
                break
    return found
