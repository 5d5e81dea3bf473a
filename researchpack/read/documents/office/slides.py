"""PPTX: a mark on each slide, symbols and raised text."""

from typing import Any

from lxml import etree

from researchpack.read.documents.office.package import Package, attribute, mark_runs, slide_marks
from researchpack.read.documents.pdf.characters import in_symbol_font

_SHAPE = (
    '<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"><txBody>'
    '<p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main"><r><t>{}</t></r></p>'
    "</txBody></sp>"
)


def edit(package: Package) -> None:
    parts = package.related("ppt/presentation.xml")
    ids = package.xml("ppt/presentation.xml").xpath(
        "*/*[local-name()='sldId']/@*[local-name()='id' and namespace-uri()]"
    )
    for id, mark in zip(ids, slide_marks(len(ids)), strict=True):
        slide = package.xml(parts[id])
        for paragraph in slide.iter("{*}p"):
            for run in (runs := paragraph.findall("{*}r")):
                _spell_out(run)
            mark_runs(runs, _mark_of)
        for shapes in slide.iterfind("{*}cSld/{*}spTree"):
            shapes.insert(0, etree.fromstring(_SHAPE.format(mark)))
        package.save(parts[id], slide)


def _spell_out(run: Any) -> None:
    """The `sym` font is for the run's private-use characters alone."""
    font, symbols = (attribute(run.find(f"*/{{*}}{tag}"), "typeface") for tag in ("latin", "sym"))
    for text in run.iterfind("{*}t"):
        letters = (in_symbol_font(c, symbols if c >= "\uf000" else font) for c in text.text or "")
        text.text = "".join(letters)


def _mark_of(run: Any) -> str:
    baseline = attribute(run.find("{*}rPr"), "baseline")
    return "" if not baseline.strip("0%") else "_" if baseline.startswith("-") else "^"
