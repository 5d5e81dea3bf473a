"""Jupyter notebooks: each cell, and the text of its outputs."""

import json
import re
from typing import Any

from researchpack.read.documents.markdown import drop_inline_data, read_markdown
from researchpack.read.types import Document
from researchpack.text.escape import inline
from researchpack.text.markdown import code_block

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_LANGUAGE = re.compile(r"[\w+#-]*")


def read_notebook(source: str, url: str) -> Document | None:
    """None if the text is not a notebook of format 4, which has been the usual one since 2015."""
    if '"nbformat"' not in source:
        return None
    try:
        notebook = json.loads(source)
        metadata = notebook.get("metadata", {})
        kernel = metadata.get("kernelspec", {}).get("language", "")
        language = metadata.get("language_info", {}).get("name", kernel)
        language = language if _LANGUAGE.fullmatch(language) else ""
        parts = [part for cell in notebook["cells"] for part in _cell(cell, language, url)]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return None
    text = drop_inline_data("\n\n".join(filter(None, parts)))
    title = re.match(r"# (.+)", text)
    text = text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair
    return Document(text, "notebook", title and text[2 : title.end()])


def _cell(cell: Any, language: str, url: str) -> list[str]:
    source = "".join(cell["source"]).strip("\n")
    if cell["cell_type"] == "markdown":
        return [read_markdown(source).text]
    outputs = "\n\n".join(filter(None, (_output(each, url) for each in cell.get("outputs", ()))))
    code = source and code_block(source, language if cell["cell_type"] == "code" else "")
    return [code, outputs and f"Output:\n\n{outputs}"]


def _output(output: Any, url: str) -> str:
    """The richest form that is text."""
    data = output.get("data", {})
    if written := data.get("text/markdown") or data.get("text/latex"):
        return read_markdown("".join(written)).text
    if html := data.get("text/html"):  # a table's plain form leaves out columns
        from researchpack.read.html import fragment_to_markdown

        if text := fragment_to_markdown("".join(html), url):
            return text
    if "application/json" in data:
        return code_block(json.dumps(data["application/json"], ensure_ascii=False), "json")
    if any(kind.startswith("image/") for kind in data):
        return "[A picture, which is not shown]"
    if data and "text/plain" not in data:  # such as a chart that a script draws
        return f"[Output of type {inline(', '.join(data), 100)}, which is not shown]"
    text = "".join(output.get("text") or data.get("text/plain") or "")
    if output["output_type"] == "error":
        text = "\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}"
    # A progress bar draws its line again after each carriage return.
    lines = (line.rstrip().rpartition("\r")[2] for line in _COLOUR.sub("", text).split("\n"))
    text = "\n".join(lines).strip("\n")
    return text and code_block(text, "text")
