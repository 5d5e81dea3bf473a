"""Whether a copy of a page is the page, judged from its status and structure.

Being short proves nothing, and neither does a word such as "captcha". A page is a wall or a shell
only if it shows a sign of one and has next to nothing of its own to say.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from researchpack.read import notices
from researchpack.read.redirects import host_and_path, redirect_note
from researchpack.read.types import Document, Fetched, Sign, Verdict
from researchpack.text.markdown import LINK
from researchpack.text.size import byte_size

_MISSING_STATUSES = {404, 410}
_WALL_STATUSES = {401, 403, 429, 999}
_PAGE_FORMATS = {"html", "markdown", "text"}

# Sizes are of visible text in UTF-8 bytes, which weighs a Chinese character like a short word.
_LONGEST_WALL = 2500  # a wall that explains itself at length
_AN_EXPLANATION = 1500
_AN_APOLOGY = 1000
_LITTLE = 500
_NEXT_TO_NOTHING = 200
_ONE_NOTICE = 80  # such as "The page is loading, please wait", in any script
_FEW_LINES = 5  # a title, a byline and the like
_LONGEST_MARKDOWN = 20_000  # a wall's links can be far longer than its text

# In the address that a redirect ended at.
_CONSENT = r"\b(\w*consent|zustimmung|cookie-?wall|privacy-?gate)(\.\w+)?(/|$)|^consent\."
_CONSENT_ADDRESS = re.compile(_CONSENT, re.IGNORECASE)
_GATE_ADDRESS = re.compile(
    _CONSENT
    + r"|\b(\w*captcha|challenge|authwall|sso|\w*log[-_]?in|sign[-_]?in)(\.\w+)?(/|$)|^login\.",
    re.IGNORECASE,
)
_MISSING_ADDRESS = re.compile(r"\b404\b|not[-_]?found", re.IGNORECASE)

_SENTENCE_BREAK = re.compile(r"\n|(?<=[.!?…])\s+(?![.…])|(?<=[。！？])")
_TITLE_BREAK = re.compile(r" [-|–—·•/»] |[|｜_]")


def judge(
    fetched: Fetched, document: Document, asked: str = "", wall: Document | None = None
) -> Verdict:
    """`asked` is the URL before redirects, and `wall` is one that another reader met there."""
    if fetched.status in _MISSING_STATUSES:
        return Verdict.MISSING
    if fetched.status in _WALL_STATUSES:
        return Verdict.WALL
    if _is_long_consent(fetched, document, asked or fetched.url):
        return Verdict.WALL
    page = _ShortPage.of(fetched, document, asked or fetched.url)
    brief = page if page and byte_size(*page.sentences) <= _LONGEST_WALL else None  # links too
    if brief and (_is_wall(brief) or _is_gate(brief) or (wall and _repeats(brief, wall))):
        return Verdict.WALL
    if fetched.status >= 400:
        return Verdict.ERROR
    if brief and _is_shell(brief):
        return Verdict.SHELL
    if page and _is_missing(page):
        return Verdict.MISSING
    if brief and brief.size < _NEXT_TO_NOTHING and brief.is_titled(notices.ERROR_TITLE.fullmatch):
        return Verdict.ERROR  # some readers cannot tell us the status
    return Verdict.GOOD if document.text.strip() else Verdict.EMPTY


def is_short(document: Document) -> bool:
    """Whether its links aside, it has so little text that it may not be the page."""
    text = document.text
    return len(text) <= _LONGEST_MARKDOWN and byte_size(LINK.sub("", text)) <= _LONGEST_WALL


def doubts(fetched: Fetched, document: Document, asked: str) -> tuple[str, ...]:
    """Notes for a good copy that may yet not be the page."""
    if note := redirect_note(asked, fetched.url):
        return (note,)
    page = _ShortPage.of(fetched, document, asked)
    if page and _may_be_missing(page) and not _MISSING_ADDRESS.search(page.asked):
        return ("this may be the site's page for addresses that are not found",)
    return ()


@dataclass(frozen=True)
class _ShortPage:
    title: str
    heading: str  # the first
    sentences: list[str]
    prose: list[str]  # the sentences that are its own: no titles, links, notices or small print
    signs: frozenset[Sign]
    challenged: bool
    asked: str  # host and path
    final: str

    @classmethod
    def of(cls, fetched: Fetched, document: Document, asked: str) -> "_ShortPage | None":
        if document.format not in _PAGE_FORMATS or not is_short(document):
            return None
        visible = LINK.sub(r"\g<text>", document.text)
        title = (document.title or "").replace("’", "'")
        lines = LINK.sub("", document.text).splitlines()
        headings = (line for line in lines if line.startswith("#"))
        kinds = (notices.is_wall_notice, notices.SHELL_SENTENCE.match, notices.SMALL_PRINT.match)
        return cls(
            title=title.strip(" .…!?"),
            heading=" ".join(_sentences(next(headings, ""))),
            sentences=_sentences(visible),
            prose=[
                sentence
                for sentence in _sentences("\n".join(li for li in lines if not li.startswith("#")))
                if _is_prose(sentence)
                and sentence != title
                and not any(is_notice(sentence) for is_notice in kinds)
            ],
            signs=document.signs,
            challenged=fetched.challenged,
            asked=host_and_path(asked),
            final=host_and_path(fetched.url),
        )

    @property
    def size(self) -> int:
        return byte_size(*self.prose)

    def is_titled(self, fits: Callable[[str], object]) -> bool:
        return any(fits(part.strip(" .!?")) for part in _TITLE_BREAK.split(self.title))

    def is_mostly(self, fits: Callable[[str], object]) -> bool:
        """Whether such notices make up a fair part of the page, rather than an aside."""
        return 3 * byte_size(*filter(fits, self.sentences)) > self.size

    def was_sent_to(self, address: re.Pattern[str]) -> bool:
        return bool(address.search(self.final) and not address.search(self.asked))


def _is_wall(page: _ShortPage) -> bool:
    """A test of whether the visitor is a person, or a plain refusal."""
    if notices.WALL_TITLE.fullmatch(page.title):
        return True
    if Sign.CHALLENGE in page.signs and page.size < _AN_EXPLANATION:
        return True
    if page.size >= _LITTLE:
        return False
    if page.challenged:
        return True
    refuses = page.is_titled(notices.REFUSAL_TITLE.fullmatch) or page.is_titled(
        notices.is_wall_notice
    )
    if refuses and any(map(notices.is_wall_notice, page.sentences)):
        return True
    return page.size < _NEXT_TO_NOTHING and (
        page.is_mostly(notices.is_wall_notice)
        or (refuses and (Sign.GATE in page.signs or not page.prose))
    )


def _is_gate(page: _ShortPage) -> bool:
    """A demand to log in or to accept cookies."""
    if page.was_sent_to(_GATE_ADDRESS) or (
        Sign.LOGIN in page.signs and page.size < _NEXT_TO_NOTHING
    ):
        return True
    if notices.COOKIES.search(page.asked):  # the site's own page about them
        return False
    if Sign.CONSENT_FORM in page.signs:
        return True
    text, has_label = " ".join(page.sentences), _has_accept_label(page.sentences)
    worded = has_label and notices.COOKIES.search(text) and notices.TRACKING.search(text)
    if not (worded or Sign.CONSENT in page.signs):
        return False
    # A notice under a cookie banner is still a page.
    topics = (notices.COOKIES, notices.TRACKING, notices.ACCEPT)
    others = [s for s in page.prose if not any(topic.search(s) for topic in topics)]
    return byte_size(*others) <= (page.size / 2 if Sign.CONSENT in page.signs else _ONE_NOTICE)


def _is_long_consent(fetched: Fetched, document: Document, asked: str) -> bool:
    """Such a page may list its partners at any length."""
    opening = document.text[:_LONGEST_WALL]
    if _CONSENT_ADDRESS.search(host_and_path(fetched.url)) and not _CONSENT_ADDRESS.search(asked):
        return bool(notices.TRACKING.search(opening))
    if document.format != "html" or "ookie" not in opening or is_short(document):
        return False
    topics = notices.COOKIES, notices.TRACKING
    if any(topic.search(f"{asked} {document.title}") for topic in topics):  # the page's subject
        return False
    sentences = _sentences(LINK.sub(r"\g<text>", document.text[:_LONGEST_MARKDOWN]))
    on_topic = [s for s in sentences if any(topic.search(s) for topic in topics)]
    return _has_accept_label(sentences) and 3 * byte_size(*on_topic) > 2 * byte_size(*sentences)


def _has_accept_label(sentences: list[str]) -> bool:
    """Markdown has no buttons, but a label stands alone."""
    return any(len(sentence) < 40 and notices.ACCEPT.search(sentence) for sentence in sentences)


def _repeats(page: _ShortPage, wall: Document) -> bool:
    """Whether this is the same wall, in a copy that has lost its status and markup."""
    known = set(re.findall(r"\w+", f"{wall.title} {wall.text}"))
    words = re.findall(r"\w+", " ".join(page.sentences))
    same_title = page.title and page.title == (wall.title or "").replace("’", "'").strip(" .…!?")
    mostly_known = sum(word in known for word in words) > 0.8 * len(words)
    return bool(mostly_known or (same_title and page.size < _LITTLE))


def _is_shell(page: _ShortPage) -> bool:
    signs = page.signs
    if page.size < _NEXT_TO_NOTHING and page.is_mostly(notices.SHELL_SENTENCE.match):
        return True
    if Sign.UNREAD in signs and page.size < _ONE_NOTICE and len(page.sentences) < _FEW_LINES:
        return True
    if byte_size(*page.sentences) >= _LITTLE:
        return False
    if page.size < _NEXT_TO_NOTHING and Sign.LEAVES in signs:
        return True
    if Sign.SCRIPT not in signs:
        return False
    text = " ".join(page.prose or page.sentences)
    if {Sign.NO_TEXT, Sign.ASKS_FOR_SCRIPT} <= signs and "JavaScript" in text:
        return True
    if page.size < _NEXT_TO_NOTHING and page.is_titled(notices.FILE_TITLE.fullmatch):
        return True  # a viewer, without the file that it is to show
    is_notice = byte_size(text) < _ONE_NOTICE and not any(map(str.isdigit, text))
    if is_notice and (text.endswith(("...", "…")) or Sign.APP in signs):
        return True  # a placeholder for the script to replace
    is_index = page.heading and len(page.sentences) > 2 and Sign.NO_TEXT not in signs
    awaits_script = signs & {Sign.APP, Sign.EMPTY_APP} or (
        Sign.HEAVY_SCRIPT in signs and not is_index
    )
    return not page.prose and bool(awaits_script or not page.sentences)


def _is_missing(page: _ShortPage) -> bool:
    """A page that says "not found" with status 200."""
    if _MISSING_ADDRESS.search(page.asked) and page.size >= _NEXT_TO_NOTHING:
        return False  # it is about such errors
    if Sign.MISSING in page.signs or page.was_sent_to(_MISSING_ADDRESS):
        return True
    says_so = page.is_titled(notices.says_not_found) or notices.says_not_found(page.heading)
    return (says_so and page.size < _AN_APOLOGY) or (
        Sign.UNLISTED in page.signs and _may_be_missing(page)
    )


def _may_be_missing(page: _ShortPage) -> bool:
    """It could as well be a short question about such an error."""
    return page.size < _AN_APOLOGY and (
        any(map(notices.mentions_not_found, (page.title, page.heading)))
        or any(map(notices.mentions_missing_page, page.sentences[:3]))
    )


def _sentences(markdown: str) -> list[str]:
    parts = _SENTENCE_BREAK.split(markdown.replace("’", "'").replace("\\", ""))
    return [sentence for part in parts if (sentence := part.strip("#*_->|·•= \t\xa0"))]


def _is_prose(sentence: str) -> bool:
    """Whether this says something, unlike a menu's label."""
    return (
        len(sentence.split()) > 3
        or byte_size(sentence) > 24
        or (len(sentence) > 1 and sentence.endswith(tuple(".!?。！？")))
    )
