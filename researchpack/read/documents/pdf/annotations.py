"""What is written on top of a page: a form's values, typed notes and strokes through words."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from researchpack.read.documents.pdf.characters import letters
from researchpack.read.documents.pdf.frame import Frame
from researchpack.read.documents.pdf.types import Box, Style, Word, word_at

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD_FLAG = 1 << 13


def annotate(words: list[Word], page: pdfium.PdfPage, frame: Frame) -> None:
    """Add each value as a word in its place, and mark the words that a reviewer struck out."""
    printed = list(words)
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_LINK or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            pass
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            for box in _marked_areas(annotation, frame):
                for word in filter(box.holds, printed):
                    word.struck = True
        elif text := " ".join(_value(annotation, kind, page.formenv).split()):
            raw.FPDFAnnot_GetRect(annotation, edges := raw.FS_RECTF())
            box = frame.matrix.box(edges.left, edges.bottom, edges.right, edges.top)
            if box.width and box.height and frame.page.holds(box):
                words.append(_placed(letters(text, ""), box, printed))
        raw.FPDFPage_CloseAnnot(annotation)


def _value(annotation: Any, kind: int, form: Any) -> str:
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    if kind != raw.FPDF_ANNOT_WIDGET:
        return ""
    if not form:  # pages that were cut from a form keep its fields
        return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"V"))
    field = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if field in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if field not in _TYPED or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FLAG:
        return ""
    # A choice is stored as a code, and shown by its label.
    chosen = [
        _string(partial(raw.FPDFAnnot_GetOptionLabel, form, annotation, index))
        for index in range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)
    ]
    return ", ".join(chosen) or _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, annotation))


def _string(get: Callable[[Any, int], int]) -> str:
    buffer = ctypes.create_string_buffer(get(None, 0))
    get(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", "replace")


def _marked_areas(annotation: Any, frame: Frame) -> list[Box]:
    areas, quad = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        areas.append(frame.matrix.box(min(xs), min(ys), max(xs), max(ys)))
    return areas


def _placed(text: str, box: Box, printed: list[Word]) -> Word:
    """A value stands on the line of the nearest word level with it, which is likely its label."""
    level = [word for word in printed if box.top <= word.y <= box.bottom and not word.turned]
    label = max(level, key=box.overlap, default=None)
    size = label.style.size if label else 10.0
    baseline = label.baseline if label else min(box.top + size, box.bottom)
    right = min(box.right, box.left + len(text) * size / 2)
    return word_at(text, Style(size), label.order if label else 0, box.left, right, baseline)
