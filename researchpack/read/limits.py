"""The limits on what is read. Input past one of them is refused with a reason that names it."""

MB = 1024 * 1024

MAX_UNPACKED_BYTES = 200 * MB  # all parts of an Office file
MAX_TEXT_CHARS = 50_000_000  # the Markdown made from one document
LONG_TEXT_CHARS = 2_000_000
MAX_BATCH_CHARS = MAX_TEXT_CHARS  # all of one call's documents that are longer than that
MAX_PAGES = 5_000  # of a PDF, or slides of a presentation
MAX_IMAGE_PIXELS = 80_000_000  # of an image that is to be shown
MAX_XML_DEPTH = 256  # in an Office file; set by the XML parsers, and not adjustable here
MAX_PARSE_SECONDS = 30.0  # for one document in a worker process
MAX_OCR_SECONDS = 25.0  # for the scanned pages of one PDF; later ones are left unread
MAX_PARSE_MEMORY = 2048 * MB  # for one worker process; Linux enforces it
