"""Where a passage is on its page, without what the reader has just been told."""

import re

from researchpack.text.escape import one_line
from researchpack.text.words import words

_BEFORE_SITE_NAME = re.compile(r" [|·•–—-] ")


def below_title(place: str, title: str | None) -> str:
    """The place without a first heading that is the page's title, with or without the site's."""
    first, _, rest = place.partition(" › ")
    title = one_line(title or "", 300)
    names = [words(name) for name in (title, *_BEFORE_SITE_NAME.split(title))]
    return rest if title and words(first) in names else place
