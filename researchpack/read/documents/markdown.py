"""Reading Markdown, and writing other formats' text into it."""

import re

from researchpack.read.documents.hidden import without_hidden
from researchpack.read.types import Document
from researchpack.text.markdown import code_block

_INLINE_IMAGE = re.compile(r"!\[([^\[\]]*+)\]\(<?data:(?:[^()]|\([^()]*+\))*+\)")
_BASE64 = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{100,}")
_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?=[\w-]+ *[:=])(.*?)\n\1 *(?:\n|\Z)", re.S)
_FIELD = re.compile(r"^(title|author|date) *[:=] *([^\s>|\[{].*)", re.I | re.M)
_FIRST_HEADING = re.compile(r"# (.+)")
_MARKUP = re.compile(r"[\\`*\[|]|<(?=[A-Za-z/!])|&(?=#?\w+;)|(?<!\w)_|~(?=~)")


def read_markdown(source: str) -> Document:
    text = tidy(without_hidden(drop_inline_data(tidy(source))))
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name.lower(): _unquote(value) for name, value in _FIELD.findall(front[2])}
        # Its other fields may be what the reader is after, as in a proposal's status.
        language = "yaml" if front[1] == "---" else "toml"
        text = f"{code_block(front[2], language)}\n{text[front.end() :]}".rstrip()
    heading = _FIRST_HEADING.match(text)
    title = fields.get("title") or (heading[1].strip() if heading else None)
    return Document(text, "markdown", title, fields.get("author"), fields.get("date"))


def drop_inline_data(markdown: str) -> str:
    """Replace each embedded image by its description, and cut any other long base64 data."""
    if "data:" not in markdown:
        return markdown
    return _BASE64.sub("…", _INLINE_IMAGE.sub(r"\1", markdown))


def tidy(text: str) -> str:
    """Text with Unix line ends and no blank lines around it."""
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\n").rstrip()


def escape(text: str) -> str:
    """Text on one line that stays text in a heading, a link or a table's cell."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _unquote(value: str) -> str:
    value = value.strip()
    return value[1:-1] if value[0] == value[-1] and value[0] in "\"'" else value
