"""Finds the parts of a URL that may be a secret: a password, or a token under any name or none.

A token and a public id can look alike, so the words before a value decide where they can. Where
they say nothing, a long random value counts as a secret.
"""

import re
from collections.abc import Container, Iterator
from urllib.parse import unquote

Span = tuple[int, int]

MASK = "REDACTED"
LONG = 20  # characters, from which a random value needs no name to count
SHORT = 8  # the same, after a word such as "invite"
_DEEPEST = 3  # URLs inside URLs


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A parameter whose name ends so holds a secret, whatever its value.
_SECRET_NAME = re.compile(
    r"(token|secret|passw(or)?d|passcode|pwd|sig(nature)?|credentials?|auth|authorization|jwt|hmac"
    r"|otp|sess(ion)?[-_]?id|(?<!sort)(?<!sort_)(?<=.)key)$",
    re.IGNORECASE,
)
# After these, a value need only look like a code.
_SECRET_WORDS = _words(
    "access activate activation auth callback capability confirm confirmation hook hooks ical"
    " invitation invitations invite invites jwt key login magic nonce otp password private"
    " pw recover recovery reset secret session signin sso ticket token tokens unlock unsubscribe"
    " verification verify webhook webhooks"
)
_SECRET_AS_NAMES = _words("code pass pin sid")  # in a path, these are ordinary words
# After these, a random value is the id of something published.
_PUBLIC_WORDS = _words(
    "abs album answer answers article articles artist author authors blob blog book books catalog"
    " category channel collection collections commit commits compare content course courses dataset"
    " datasets doi entity entry episode episodes event events gist handle ipfs issue issues item"
    " items job jobs listing news paper papers place playlist podcast podcasts post posts product"
    " products profile publication publications question questions record records release releases"
    " review reviews sha256 show stories story thread threads topic topics track tree video videos"
    " watch wiki bitstream bitstreams detail magazine movie recipe recipes series"
)
_PUBLIC_NAMES = re.compile(
    r"utm_\w+|\w*clid|_g[al]|[gw]braid|srsltid|mc_[ce]id|igsh(id)?|si|ved|ei|usg|pp|list|lc|sha"
    r"|rev(ision)?|ref\w*|q|query|search|source|cursor|after|before|doi|context|cluster|cites",
    re.IGNORECASE,
)

# With a scheme, or a host and a path. In a Markdown link, the text and the target are two.
_IN_TEXT = re.compile(
    r"""(?:https?://|(?<![\w./-])(?:[\w-]++\.)++[a-z]{2,}+[/?])(?:(?!\]\()[^\s<>"\\])+""", re.I
)
_PASSWORD = re.compile(r"(?:\w+:)?//([^/?#]+)@")
_PATH = re.compile(r"(?:(?:\w+:)?//([^/?#]*))?([^?#;]*)")
_PARAMETER = re.compile(r"[?&;#](?:([^=&;#?/]{1,80})=([^&;#]+)|([^=&;#?]+)(?![^&;#?]))")
_SEGMENT = re.compile(r"[^/]+")
_DOI = re.compile(r"10\.\d{4,9}")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_HEX = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{24,}", re.I)
_SLUG = re.compile(r"([^\W\d_]{2,}[-_]+){2}", re.IGNORECASE)
_PIECE = re.compile(r"[A-Za-z0-9]+")
_BASE64 = re.compile(r"[\w+-]+", re.ASCII)
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def has_secret(url: str) -> bool:
    return any(_spans(url, _DEEPEST))


def mask_secrets(url: str) -> str:
    """The URL with `MASK` for each such part."""
    parts, position = [], 0
    for start, end in _spans(url, _DEEPEST):
        parts += [url[position:start], MASK]
        position = end
    return "".join(parts) + url[position:]


def mask_url(url: str, public: Container[str] = ()) -> str:
    """In a URL that is known to be `public`, a value that only looks like a token is an id."""
    named = mask_named(url)
    return named if named in public or url in public else mask_secrets(url)


def mask_urls(text: str, public: Container[str] = ()) -> str:
    """The same for each URL in a text."""

    def mask(found: re.Match[str]) -> str:
        url = found[0].rstrip(".,;:!?'*`)]")
        return mask_url(url, public) + found[0][len(url) :]

    return _IN_TEXT.sub(mask, text)


def mask_named(url: str) -> str:
    """Masks only what a parameter's name calls a secret, so that ids still tell pages apart."""

    def mask(found: re.Match[str]) -> str:
        is_secret = found[1] and _SECRET_NAME.search(unquote(found[1]))
        return found[0].removesuffix(found[2]) + MASK if is_secret else found[0]

    return _PARAMETER.sub(mask, url)


def _spans(url: str, depth: int) -> Iterator[Span]:
    if password := _PASSWORD.match(url):
        yield password.span(1)
    address = _PATH.match(url)
    assert address  # every part of it is optional
    yield from _in_path(url, *address.span(2), host=address[1] or "")
    for parameter in _PARAMETER.finditer(url, address.end()):
        if not parameter[1]:  # a script's route, an anchor or a bare value
            if not _is_anchor(parameter[0]):
                yield from _in_path(url, *parameter.span(3))
        elif _holds_secret(unquote(parameter[1]), unquote(parameter[2]), depth):
            yield parameter.span(2)


def _is_anchor(part: str) -> bool:
    """Such as #diff-HASH or #classFoo_1aHASH. A key in a fragment stands alone or in a route."""
    return bool(re.match(r"#([a-z]{2,}[-_.:]|(class|struct|group)|:~:|a[0-9a-f]{32}$)", part))


def _in_path(url: str, start: int, end: int, host: str = "") -> Iterator[Span]:
    """The nearest telling word before a value decides."""
    cue = host.partition(".")[0].lower()
    for segment in _SEGMENT.finditer(url, start, end):
        value = unquote(segment[0])
        if _DOI.match(value) or value in ("blob", "tree"):  # the rest is a published name
            return
        words = [piece.lower() for piece in _PIECE.findall(value)]
        # A slug's words are about its subject, and say nothing of the id at its end.
        if not (is_slug := bool(_SLUG.match(value)) and len(words) > 3):
            cue = next((w for w in words if w in _SECRET_WORDS | _PUBLIC_WORDS), cue)
        if is_slug and value.count("-") > 2 and not _is_base64(value, LONG):
            continue
        if cue in _SECRET_WORDS:
            if _is_code(value):
                yield segment.span()
        elif cue not in _PUBLIC_WORDS and _is_random(value) and not _COMMIT.match(value):
            yield segment.span()


def _holds_secret(name: str, value: str, depth: int) -> bool:
    if _SECRET_NAME.search(name):
        return True
    if re.match(r"(\w+:/)?/", value):
        return depth > 0 and any(_spans(value, depth - 1))
    words = {run.lower() for run in _RUN.findall(name)}
    if words & (_SECRET_WORDS | _SECRET_AS_NAMES):
        return _is_code(value) or bool(re.fullmatch(r"\d{6,}", value))
    if _PUBLIC_NAMES.fullmatch(name) or words & _PUBLIC_WORDS or _DOI.match(value):
        return value.startswith("eyJ") and value.count(".") == 2  # a JWT
    return _is_random(value) and not (name in ("id", "h", "hb") and _COMMIT.fullmatch(value))


def _is_code(value: str) -> bool:
    """Not words or a plain number, though it may be too short or too regular to look random."""
    pieces = [piece for piece in _PIECE.findall(value) if len(piece) >= SHORT]
    mixed = (piece for piece in pieces if not piece.isdigit() and _changes(piece) > 0.2)
    return (
        any(mixed)
        or any(len(p) >= LONG or (len(p) >= 12 and not p.isalpha()) for p in pieces)
        or _is_random(value)
        or _is_base64(value, SHORT)
    )


def _is_random(value: str) -> bool:
    long = (piece for piece in _PIECE.findall(value) if len(piece) >= LONG)
    return bool(_HEX.search(value)) or any(map(_is_jumble, long)) or _is_base64(value, LONG)


def _is_jumble(piece: str) -> bool:
    in_one_case = piece in (piece.lower(), piece.upper())  # else it may be words in CamelCase
    unspeakable = re.search(r"[^aeiouy\d]{7}", piece, re.IGNORECASE)
    return _changes(piece) > (0.13 if in_one_case else 0.25) or bool(unspeakable)


def _is_base64(value: str, shortest: int) -> bool:
    return any(
        len(part) >= shortest and part not in (part.lower(), part.upper()) and _changes(part) > 0.33
        for part in _BASE64.findall(value)
    )


def _changes(text: str) -> float:
    """How often letters, capitals and digits follow each other: 0.5 at random, 0.1 in words."""
    return (len(_RUN.findall(text)) - len(_PIECE.findall(text))) / len(text)
