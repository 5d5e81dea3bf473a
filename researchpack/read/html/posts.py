"""Keep a thread whole: each post, with who wrote it and when, and without the member's profile."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from operator import mul

from researchpack.read.html.layout import HEADINGS, Element
from researchpack.read.html.model import CERTAIN, PageKind
from researchpack.read.html.outline import DATE, Group, Outline

_AUTHOR = re.compile(r"author|user-?name|user\b|poster|creator|byline")
_PROFILE = re.compile(
    r"/(?:u|users?|members?|profile)/|/[~@]|\b(?:user|member|profile)\w{0,4}(?:\.php\?|\?|;|-\d)"
)
_DATE = re.compile(r"(?:\b|_|post|relative)(?:date|time|age\b|when\b)")
_DATE_TEXT = re.compile(rf"{DATE.pattern}|\bago\b")
_MEMBERSHIP = re.compile(r"(?:join(?:ed| date)|registered|member since|^edited|posts):?", re.I)
_NOT_THE_AUTHOR = re.compile("^edited|last (?:post|repl|edit)|^author$", re.I)
_OTHER_PEOPLE = re.compile(r"\bquote\b|[rR]eactions?\b|onebox")
_SIGNATURE = re.compile(r"(?<!-)signature\b(?!-)|message-signature")
_TEXT_BOX = re.compile(r"(?:rich|post|message|answer).?(?:text|content|body)|markdown", re.I)
_FAIR = 90  # a chance, of 255
_SIGNATURE_SIZE = 600
_BYLINE_SIZE = 100
_NAME_SIZE = 30
_TRIES = 8
_POST_DEPTH = 5  # groups between a post and its paragraphs
_POST_ELEMENTS = 400  # how far into a post its byline is looked for


@dataclass(frozen=True)
class PostSpan:
    start: int
    end: int
    author: int  # the block with each
    date: int


def keep_posts(outline: Outline, kind: PageKind, kept: list[bool]) -> bool:
    """Tells whether the page is a thread."""
    finder = _Finder(outline)
    sizes = [0 if x == "pre" else size for x, size in zip(outline.tags, outline.sizes, strict=True)]
    bodies = _thread(finder, list(map(mul, sizes, kept)), kept)
    if not bodies and kind is PageKind.THREAD:
        # The model takes replies for comments under an article, but the page says otherwise.
        bodies = _thread(finder, [size * (size > _BYLINE_SIZE) for size in sizes], kept)
    if not bodies and kind is not PageKind.THREAD:
        return False
    for post, body in bodies.items():
        _keep_text(outline, post, body, kept)
        _drop_profile(outline, post, body, kept)
    if bodies:
        _drop_signatures(outline, kept)
    # It is a thread, so posts of another make count too, such as the question.
    prose = [x for x in compress(range(len(kept)), kept) if outline.sizes[x] > _BYLINE_SIZE]
    for signed in filter(None, {*bodies, *(finder.around(block, series=1) for block in prose)}):
        kept[signed.author] = kept[signed.date] = True
    return bool(bodies)


def keep_replies(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """A forum sets each reply in the same kind of box as the question, signed or not."""
    sure: Counter[str] = Counter()
    for block in compress(range(len(kept)), kept):
        if chances[block] >= CERTAIN:
            sure[_box_names(outline, block)] += outline.sizes[block]
    for names, size in sure.most_common(1):
        name = next(filter(_TEXT_BOX.search, names.split()), "")
        if name and 5 * size > 2 * sum(compress(outline.sizes, kept)):
            for number, other in enumerate(outline.blocks):
                kept[number] |= other.linked < 0.5 and name in _box_names(outline, number).split()


def keep_answers(outline: Outline, kind: PageKind, chances: bytes, kept: list[bool]) -> None:
    """A reply in a box unlike the question's needs only a fair chance, if its place speaks for it.

    That is a box named as an answer or, in a thread, a template that holds another reply.
    """
    replies = set(compress(outline.template_of, kept)) if kind is PageKind.THREAD else set()
    for number in compress(range(len(kept)), map(_FAIR.__le__, chances)):
        block = outline.blocks[number]
        if not kept[number] and block.size > _NAME_SIZE and block.linked < 0.3:
            is_named = "answer" in _box_names(outline, number).lower()
            kept[number] = is_named or outline.template_of[number] in replies


def _box_names(outline: Outline, block: int) -> str:
    box = outline.elements[outline.blocks[block].box]
    return (outline.elements[box.parent] if box.tag == "p" else box).classes


def _thread(finder: "_Finder", sizes: list[int], kept: list[bool]) -> dict[PostSpan, int]:
    """Keep the posts that make up much of these sizes. Gives the first block of each one's text."""
    bodies: dict[PostSpan, int] = {}
    total = sum(sizes)
    for members in finder.outline.templates.values():
        if len(members) > 1 and 5 * sum(map(sizes.__getitem__, members)) > total:
            # A few spread over the page tell whether these are posts at all.
            if not any(map(finder.around, members[:: len(members) // _TRIES + 1])):
                continue
            posts = {block: post for block in members if (post := finder.around(block))}
            if len(set(posts.values())) > 1:
                for block, post in posts.items():
                    kept[block] = True
                    bodies[post] = min(block, bodies.get(post, block))
    return bodies


def _keep_text(outline: Outline, post: PostSpan, body: int, kept: list[bool]) -> None:
    """All of a post's own text. What it quotes is mostly said elsewhere, so the model decides."""
    text = outline.elements[outline.blocks[body].box]
    text = outline.elements[text.parent] if text.tag == "p" else text
    if not any(text.start <= block < text.end for block in (post.author, post.date)):
        for part in text.child_elements("p", "ul", "ol", "pre", "h2", "h3", "h4"):
            kept[part.start : part.end] = [True] * (part.end - part.start)


def _drop_profile(outline: Outline, post: PostSpan, body: int, kept: list[bool]) -> None:
    """A post's head holds ranks, counts and a repeat of the thread's title."""
    end = max(post.author, post.date) + 1
    if end > body:  # it is signed at its foot
        return
    if end < body and outline.blocks[end].linked == 1:  # the post's number
        end += 1
    for block in range(post.start, end):
        if outline.tags[block] in ("h1", "h2", "h3"):
            kept[block] &= not outline.blocks[block].text.startswith("Re:")
        else:
            kept[block] &= outline.sizes[block] > _BYLINE_SIZE


def _drop_signatures(outline: Outline, kept: list[bool]) -> None:
    for index, (_, names) in outline.labels.items():
        part = outline.elements[index]
        if _SIGNATURE.search(names) and outline.size(part.start, part.end) < _SIGNATURE_SIZE:
            kept[part.start : part.end] = [False] * (part.end - part.start)


@lru_cache(maxsize=1024)
def _marks(classes: str, itemprop: str) -> tuple[bool, bool]:
    """Whether these name a date, and an author."""
    names = f"{classes} {itemprop}".lower()
    return bool(_DATE.search(names)), bool(_AUTHOR.search(names))


@lru_cache(maxsize=1024)
def _is_other_people(classes: str) -> bool:
    return bool(_OTHER_PEOPLE.search(classes))


class _Finder:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._by_group: dict[int, PostSpan | None] = {0: None}

    def around(self, block: int, series: int = 2) -> PostSpan | None:
        """The signed, dated post that a block lies in, if the page has this many of its make."""
        index = self.outline.group_of[block]
        for _ in range(_POST_DEPTH):
            group = self.outline.groups[index]
            if group.series >= series:
                if index not in self._by_group:
                    self._by_group[index] = self._read(group)
                if post := self._by_group[index]:
                    return post
            index = group.parent
        return None

    def _read(self, post: Group) -> PostSpan | None:
        """Look for a group's first short blocks that are marked as a name and as a date."""
        authors: list[int] = []
        times: list[int] = []
        dates: list[int] = []
        for element in self._short_elements(post):
            block, get = element.start, element.attributes.get
            names_date, names_author = _marks(element.classes[:100], (get("itemprop") or "")[:50])
            if element.tag == "time" or names_date:
                if not self._is_joining(block):
                    (times if element.tag == "time" else dates).append(block)
            elif not authors and (names_author or _PROFILE.search(get("href") or "")):
                authors += [block] * self._is_name(element)
            if authors and times:
                break
        if not authors or self._is_teaser(post):
            return None
        near = range(max(post.start, authors[0] - 2), post.end)[:12]
        dates = times or dates or [x for x in near if self._is_date(x)]
        return PostSpan(post.start, post.end, authors[0], dates[0]) if dates else None

    def _is_teaser(self, post: Group) -> bool:
        """Whether it is led by the linked title of another page."""
        outline = self.outline
        return any(
            outline.tags[x] in HEADINGS
            and outline.blocks[x].linked == 1
            and outline.sizes[x] > _NAME_SIZE
            and outline.copies[outline.blocks[x].text] == 1
            for x in range(post.start, post.end)[:4]
        )

    def _short_elements(self, post: Group) -> Iterator[Element]:
        """Those that could be part of a byline, outside the post's quotations and its likes."""
        outline, first, resume = self.outline, post.elements[-1] + 1, 0
        for element in outline.elements[first : first + _POST_ELEMENTS]:
            block = element.start
            if block >= post.end:
                break
            if block < resume or not (element.attributes or element.tag in ("time", "blockquote")):
                continue
            if element.tag == "blockquote" or _is_other_people(element.classes[:200]):
                resume = element.end
            elif element.end - block == 1 and outline.sizes[block] <= _BYLINE_SIZE:
                yield element

    def _is_name(self, element: Element) -> bool:
        blocks = self.outline.blocks
        text = blocks[element.start].text
        return not (
            (len(text) <= 2 and not text.islower())  # initials in place of a picture
            or (element.tag == "p" and _DATE_TEXT.search(text))  # any name is marked inside it
            or _NOT_THE_AUTHOR.search(text)
            or blocks[element.start - 1].text.startswith("edited")
        )

    def _is_date(self, block: int) -> bool:
        text = self.outline.blocks[block].text
        return len(text) < 50 and bool(_DATE_TEXT.search(text)) and not self._is_joining(block)

    def _is_joining(self, block: int) -> bool:
        """Whether a date is that of something else, such as when the member joined."""
        blocks = self.outline.blocks
        return bool(
            _MEMBERSHIP.search(blocks[block].text) or _MEMBERSHIP.fullmatch(blocks[block - 1].text)
        )
