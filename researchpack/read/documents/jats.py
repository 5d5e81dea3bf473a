"""JATS, the XML in which archives hold journal articles. It is renamed to HTML and read as that."""

from html import escape
from typing import Any

from lxml import etree

from researchpack.read.html import fragment_to_markdown
from researchpack.read.types import Document

_HTML_OF = {
    "abstract sec app ack fig table-wrap table-wrap-foot boxed-text caption fn ref-list": "div",
    "ref def-item disp-formula supplementary-material sub-article": "div",
    "italic": "i",
    "bold": "b",
    "strike": "del",
    "monospace": "code",
    "preformat": "pre",
    "disp-quote": "blockquote",
    "list-item": "li",
    "break": "br",
}
_TAGS = {name: tag for names, tag in _HTML_OF.items() for name in names.split()}
_SAME_IN_HTML = {"p", "sup", "sub", "code", "table", "thead", "tbody", "tfoot", "tr", "th", "td"}
_SECTIONS = ("sec", "abstract", "app", "ack", "ref-list", "boxed-text")
_NOT_SHOWN = {"object-id", "alt-text", "graphic", "inline-graphic", "front-stub"}
_FIELDS = ("element-citation", "person-group", "name")  # their parts have no spaces between them
_IS_ONLY_FORM = (  # of a table or a formula
    "ancestor::*[self::table-wrap or self::disp-formula or self::inline-formula][1]"
    "[not(.//table or .//tex-math or .//*[local-name()='math'])]"
)
_MATHML = "http://www.w3.org/1998/Math/MathML"


def read_jats(xml: str, url: str) -> Document | None:
    """None if the XML is not an article with a body."""
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        article: Any = etree.fromstring(xml.encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        return None
    if article.find("body") is None:
        return None
    title = " ".join(article.xpath("string(front//title-group/article-title)").split())
    parts = article.xpath("front//abstract | body | floats-group | back | sub-article/body")
    html = f"<h1>{escape(title)}</h1>{''.join(map(_html, parts))}"
    authors = article.xpath("front//contrib[not(@contrib-type='editor')]//name")
    names = (
        f"{name.findtext('given-names', '')} {name.findtext('surname', '')}" for name in authors
    )
    author = ", ".join(map(str.strip, names))
    year = article.findtext("front//pub-date/year")
    return Document(fragment_to_markdown(html, url), "jats", title or None, author or None, year)


def _html(element: Any) -> str:
    if not isinstance(element.tag, str):
        return str(element.text)  # a reference to an entity, which HTML knows by the same name
    qualified = etree.QName(element)
    name = qualified.localname
    if name in ("graphic", "inline-graphic") and element.xpath(_IS_ONLY_FORM):
        return " (a picture, which is not shown) "
    if name in _NOT_SHOWN:
        return ""
    if name == "tex-math":
        return _tex(element)
    joint = " " if name in _FIELDS else ""
    children = (_html(child) + escape(child.tail or "") for child in element)
    inner = escape(element.text or "") + joint.join(children)
    if name == "abstract" and element.find("title") is None:
        inner = f"<h2>Abstract</h2>{inner}"
    if name == "label":  # a section's goes into its heading
        is_in_heading = _is_titled_section(element.getparent())
        return "" if is_in_heading else f"{inner} "
    if name == "title" and _is_titled_section(section := element.getparent()):
        level = min(1 + len(list(element.iterancestors(*_SECTIONS))), 6)
        return f"<h{level}>{escape(section.findtext('label', ''))} {inner}</h{level}>"
    if name == "list":
        tag = "ol" if element.get("list-type") == "order" else "ul"
    elif name in _SAME_IN_HTML or qualified.namespace == _MATHML:
        tag = name
    else:
        tag = "p" if name == "title" else _TAGS.get(name, "span")
    kept = (key for key in ("colspan", "rowspan", "open", "close") if key in element.attrib)
    attributes = "".join(f' {key}="{escape(element.get(key))}"' for key in kept)
    return "<br>" if tag == "br" else f"<{tag}{attributes}>{inner}</{tag}>"


def _is_titled_section(element: Any) -> bool:
    return element.tag in _SECTIONS and element.find("title") is not None


def _tex(element: Any) -> str:
    """It often repeats a MathML formula, and comes as a whole LaTeX document."""
    if element.getparent().find(f"{{{_MATHML}}}math") is not None:
        return ""
    source = (element.text or "").rpartition(r"\begin{document}")[2]
    formula = source.partition(r"\end{document}")[0].strip().strip("$")
    return f'<script type="math/tex">{formula.replace("<", "< ")}</script>'
