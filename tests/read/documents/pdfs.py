"""PDFs of any length, for tests and benchmarks. Places are in points from the bottom left."""

import io

import pypdfium2 as pdfium

SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q "
FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "M": "Courier"}


def text_page(*lines: str, left: int = 50, top: int = 760, font: str = "F") -> str:
    shown = " ".join(f"({line}) '" for line in lines)
    return f"BT /{font} 10 Tf 14 TL {left} {top} Td {shown} ET "


def put(x: float, y: float, text: str, size: float = 10, font: str = "F", state: str = "") -> str:
    """`state` is further operators, such as a colour."""
    return f"q BT {state} /{font} {size} Tf {x} {y} Td ({text}) Tj ET Q "


def rule(x0: float, y0: float, x1: float, y1: float) -> str:
    return f"0.5 w {x0} {y0} m {x1} {y1} l S "


def make_pdf(
    pages: list[str],
    rotate: int = 0,
    *,
    letters: dict[str, str] | None = None,
    annotations: tuple[str, ...] = (),
) -> bytes:
    """Each page is given by its content stream. The font /U maps characters to `letters`."""
    first = 4 + len(annotations)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    marks = " ".join(f"{number} 0 R" for number in range(4, first))
    form = f"/AcroForm << /Fields [{marks}] >>" if "/Widget" in "".join(annotations) else ""
    font = "/Type /Font /Subtype /Type1 /Encoding /WinAnsiEncoding /BaseFont"
    fonts = " ".join(f"/{key} << {font} /{name} >>" for key, name in FONTS.items())
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /Resources"
        f" << /Font << {fonts} /U << {font} /Helvetica /ToUnicode 3 0 R >> >> >> >>",
        _stream(_character_map(letters or {})),
        *(f"<< /Type /Annot {annotation} >>" for annotation in annotations),
    ]
    for content in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Rotate {rotate}"
            f" /Annots [{marks}] /Contents {len(objects) + 2} 0 R >>",
            _stream(content),
        ]
    pdf = bytearray(b"%PDF-1.4\n")
    index = [f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"]
    for number, content in enumerate(objects, 1):
        index.append(f"{len(pdf):010} 00000 n \n")
        pdf += f"{number} 0 obj\n{content}\nendobj\n".encode("cp1252")
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(pdf)}\n%%EOF\n"
    return bytes(pdf) + "".join([*index, trailer]).encode()


def scanned(body: bytes, rotation: int = 0) -> bytes:
    """The same pages as pictures."""
    scan, file = pdfium.PdfDocument.new(), io.BytesIO()
    for page in pdfium.PdfDocument(body):
        bitmap = page.render(3, rotation, grayscale=True)
        width, height = bitmap.width / 3, bitmap.height / 3
        image, copy = pdfium.PdfImage.new(scan), scan.new_page(width, height)
        image.set_bitmap(bitmap)
        image.set_matrix(pdfium.PdfMatrix().scale(width, height))
        copy.insert_obj(image)
        copy.gen_content()
    scan.save(file)
    return file.getvalue()


def _stream(content: str) -> str:
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def _character_map(letters: dict[str, str]) -> str:
    pairs = (f"<{ord(code):02x}> <{x.encode('utf-16-be').hex()}>" for code, x in letters.items())
    return (
        "begincmap 1 begincodespacerange <00> <FF> endcodespacerange "
        f"{len(letters)} beginbfchar {' '.join(pairs)} endbfchar endcmap"
    )
