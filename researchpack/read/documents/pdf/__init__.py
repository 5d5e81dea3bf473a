"""PDF to Markdown, each page under a `[page N]` line.

PDFium gives a page's characters and shapes (`words`, `drawing`, `annotations`), less what cannot
be seen (`hidden`); for a scan, Tesseract gives the words (`ocr`). `layout` files each word under
one table or block, so that none is lost or invented. `document` then decides what takes all the
pages to know: running heads, headings and hyphens. `reader` does this in one process, and `spread`
in several. This module imports nothing, so that only the workers load PDFium.
"""
