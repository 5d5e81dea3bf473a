"""Whether a copy of a page is the page, judged from its status and structure.

Being short proves nothing, and neither does a word such as "captcha". A page is a wall or a shell
only if it shows a sign of one and has next to nothing of its own to say.
"""

import re
from dataclasses import dataclass

from researchpack.read.types import Document, Fetched, Verdict
from researchpack.text.markdown import LINK
from researchpack.text.size import byte_size

_MISSING_STATUSES = {404, 410}
_WALL_STATUSES = {401, 403, 429, 999}
_PAGE_FORMATS = {"html", "markdown", "text"}

# Sizes are of visible text in UTF-8 bytes, which weighs a Chinese character like a short word.
_LONGEST_WALL = 2500  # a wall that explains itself at length
_LITTLE = 500
_NEXT_TO_NOTHING = 200
_ONE_NOTICE = 80  # such as "The page is loading, please wait", in any script
_LONGEST_MARKDOWN = 20_000  # a wall's links can be far longer than its text
_MARKUP_SEARCHED = 200_000
_HEAVY_SCRIPT_BYTES = 20_000
_HEAVY_SCRIPT_COUNT = 4


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# Matched against the whole title.
_WALL_TITLE = _any_of(
    r"just a moment|one moment,? please|attention required! \| cloudflare|pardon our interruption",
    r"client challenge|vercel security checkpoint|ddos-guard|making sure you're not a bot",
    r"robot (check|or human)|access to this page has been denied",
    r"un momento|un instant|nur einen moment|один момент|请稍候|しばらくお待ちください",
    r"before you continue( to .+)?|bevor sie zu .+ weitergehen",
)
# Matched against each part of a title such as "Access denied | Example". These could as well head
# an article, so they need a second sign.
_REFUSAL_TITLE = _any_of(
    r"access denied|(403 )?forbidden|blocked|request (blocked|rejected)|too many requests",
    r"(security|human|bot) (check|verification)|are you a (robot|human)|captcha|安全验证|人机验证",
    r"(log|sign) ?(in|up)( to \S+( \S+)?)?|login required",
)
_MISSING_TITLE = _any_of(r"(error )?404( error)?:?( (page |file )?not found)?|(page )?not found")
_ERROR_TITLE = _any_of(
    r"(50\d:? )?(internal server error|bad gateway|gateway time-?out)",
    r"(503:? )?service (temporarily )?unavailable",
)

# Matched at the start of a sentence: a wall addresses its visitor, and an article quotes it.
_WALL_SENTENCE = _any_of(
    r"(please )?(verify|verifying|confirm|prove) (that )?you('re| are) (a human|human|not a)",
    r"checking (your browser|if the site connection is secure)|performing security verification",
    r"(please )?(complete|solve) (the|this) (security check|captcha|challenge)",
    r"(please )?enable (javascript and cookies to continue|cookies\W*$|js and disable any ad)",
    r"(sorry, )?(you have|you've|your request has) been blocked|press (&|and) hold",
    r"our systems have detected unusual traffic|request unsuccessful|access denied\W*$",
    r"(sorry, )?we just need to make sure you're not a robot|you don't have permission to access",
    r"(please |you must |you need to )?(log|sign) ?in to (continue|view|see|read|access)",
    r"you (must|need to) be (logged|signed) in to (continue|view|see|read|access)",
    r"(please )?accept (all |our )?cookies to (continue|view|read|access)",
)
_SHELL_SENTENCE = _any_of(
    r"(you need to |you must |please )?(enable|turn on) javascript",
    r"(this|our) (web)?(site|page|app|application) (requires|needs) javascript",
    r"javascript (is (required|disabled|not available|not enabled)|must be enabled)",
    r"(we're sorry,? but )?.{1,40} doesn't work properly without javascript|please enable it",
    r"(loading|redirecting|please wait)( \w+){0,2} ?(\.\.\.|…)|(loading|please wait)\W*$",
    r"(加载中|正在加载|読み込み中|로딩 ?중|загрузка)\W*$",
    r"(cargando|chargement|carregando|wird geladen)\W*$",
    r"you (should have been|are being|will be) redirected\b|redirecting to \S+$",
)
_SMALL_PRINT = _any_of(
    r"©|copyright\b|all rights reserved|skip to|(we|this (web)?site) uses? cookies|ray id"
)

# In the HTML. Sites behind the same vendors load other scripts on every page; those are not here.
_CHALLENGE_MARKUP = re.compile(
    r"_cf_chl_opt|captcha-delivery\.com|px-captcha|gokuProps|anubis_challenge|sec-if-cpt"
)
_GATE_MARKUP = re.compile(r"""type=["']?password|class=["']?(g-recaptcha|h-captcha|cf-turnstile)""")
_APP_ROOT = re.compile(
    r"""<(?:(?:div|main)\s[^<>]{0,200}?\bid=["']?(?:root|app|__next|__nuxt|___gatsby)(?=["' >])"""
    r"|app-root)[^<>]{0,200}>(?P<empty>\s*</)?"
)
# A short wait and another address: with a long wait or none, a page only refreshes or times out.
_REFRESH = re.compile(
    r"""<meta\s(?=[^<>]{0,2000}http-equiv=["']?refresh)[^<>]{0,200}"""
    r"""content=["']?\s*(?:10|\d)(?:\.\d*)?\s*[;,]\s*[^\s"'>]""",
    re.IGNORECASE,
)
_NOSCRIPT = re.compile(r"<noscript\b.*?(?:</noscript|\Z)", re.IGNORECASE | re.DOTALL)
_LEAVES = re.compile(r"\s*(?:\w+\.)?location(?:\.href)?(?:\s*=[^=]|\.(?:replace|assign)\()")
_SCRIPT = re.compile(r"<script\b[^<>]*+>((?:[^<]++|<(?!/script))*+)", re.IGNORECASE)

_SENTENCE_BREAK = re.compile(r"\n|(?<=[.!?…])\s+|(?<=[。！？])")
_TITLE_BREAK = re.compile(r" [-|–—·•/] ")


def judge(fetched: Fetched, document: Document) -> Verdict:
    if fetched.status in _MISSING_STATUSES:
        return Verdict.MISSING
    if fetched.status in _WALL_STATUSES:
        return Verdict.WALL
    page = _ShortPage.of(fetched, document)
    if page and _is_wall(page):
        return Verdict.WALL
    if fetched.status >= 400:
        return Verdict.ERROR
    if page and _is_shell(page):
        return Verdict.SHELL
    if page and page.size < _NEXT_TO_NOTHING:  # some readers cannot tell us the status
        if page.is_titled(_MISSING_TITLE):
            return Verdict.MISSING
        if page.is_titled(_ERROR_TITLE):
            return Verdict.ERROR
    return Verdict.GOOD if document.text.strip() else Verdict.EMPTY


@dataclass(frozen=True)
class _ShortPage:
    """A page with so little text that it may be a wall or a shell."""

    title: str
    sentences: list[str]
    prose: list[str]  # the sentences that are its own: no titles, links, notices or small print
    html: str
    challenged: bool

    @classmethod
    def of(cls, fetched: Fetched, document: Document) -> "_ShortPage | None":
        text = document.text
        if document.format not in _PAGE_FORMATS or len(text) > _LONGEST_MARKDOWN:
            return None
        visible = LINK.sub(r"\g<text>", text)
        if byte_size(visible) > _LONGEST_WALL:
            return None
        title = (document.title or "").replace("’", "'")
        unlinked = (line for line in LINK.sub("", text).splitlines() if not line.startswith("#"))
        notices = (_WALL_SENTENCE, _SHELL_SENTENCE, _SMALL_PRINT)
        markup = fetched.body[:_MARKUP_SEARCHED] if document.format == "html" else ""
        return cls(
            title=title.strip(" .…!?"),
            sentences=_sentences(visible),
            prose=[
                sentence
                for sentence in _sentences("\n".join(unlinked))
                if _is_prose(sentence)
                and sentence != title
                and not any(notice.match(sentence) for notice in notices)
            ],
            html=markup if isinstance(markup, str) else markup.decode("latin-1"),
            challenged=fetched.challenged,
        )

    @property
    def size(self) -> int:
        return byte_size(*self.prose)

    def is_titled(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(part.strip(" .!?")) for part in _TITLE_BREAK.split(self.title))

    def says(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.match(sentence) for sentence in self.sentences)

    def is_mostly(self, pattern: re.Pattern[str]) -> bool:
        """Whether such notices make up a fair part of the page, rather than an aside."""
        return 3 * byte_size(*filter(pattern.match, self.sentences)) > self.size


def _is_wall(page: _ShortPage) -> bool:
    if _WALL_TITLE.fullmatch(page.title):
        return True
    refuses = page.is_titled(_REFUSAL_TITLE)
    if refuses and page.says(_WALL_SENTENCE) and page.size < _LITTLE:
        return True
    if page.challenged and page.size < _LITTLE:
        return True
    marker = _CHALLENGE_MARKUP.search(page.html)
    if marker and page.size < _LITTLE and not any(marker[0] in s for s in page.sentences):
        return True
    if page.size >= _NEXT_TO_NOTHING:
        return False
    gated = bool(_GATE_MARKUP.search(page.html))
    return page.is_mostly(_WALL_SENTENCE) or (refuses and (gated or not page.prose))


def _is_shell(page: _ShortPage) -> bool:
    if page.size < _NEXT_TO_NOTHING and page.is_mostly(_SHELL_SENTENCE):
        return True
    if byte_size(*page.sentences) >= _LITTLE:
        return False
    scripts = _SCRIPT.findall(page.html)
    if page.size < _NEXT_TO_NOTHING and (
        _REFRESH.search(_NOSCRIPT.sub("", page.html)) or any(map(_LEAVES.match, scripts))
    ):
        return True  # it sends its visitor elsewhere
    root = _APP_ROOT.search(page.html) if scripts else None
    text = " ".join(page.prose or page.sentences)
    is_notice = byte_size(text) < _ONE_NOTICE and not any(map(str.isdigit, text))
    if scripts and is_notice and (text.endswith(("...", "…")) or (root and not root["empty"])):
        return True  # a placeholder for the script to replace
    if page.prose:
        return False
    is_heavy = len(scripts) >= _HEAVY_SCRIPT_COUNT or byte_size(*scripts) >= _HEAVY_SCRIPT_BYTES
    return bool(scripts) and bool(is_heavy or not page.sentences or root)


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
