"""How likely a link is to lead to a query's answer, judged before its page is read."""

from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

import numpy as np

from researchpack.passages.bm25 import facets
from researchpack.passages.meaning import Floats, lengths, to_unit, word_vectors
from researchpack.read.types import PageLink
from researchpack.text.markdown import LINK, without_targets
from researchpack.text.words import keywords, words

CONTEXT = 0.7  # what the line around a link counts, beside the link's own words
INHERITED = 0.4  # and the title of the page that it is on
HUB = 0.7  # a site's own index names its pages in many more words than its menus do
UNRELATED = 0.3  # the cosine below which two words have nothing in common
STEM = 5  # letters that forms of one word share
_HUBS = frozenset({"index", "contents", "table of contents", "site map", "sitemap", "site index"})
_MOST_LINES = 3000
_LONGEST_LINE = 400
_BATCH = 500  # texts whose words have vectors at once
_MOST_WORDS = 30_000  # remembered


class Interest:
    """Each word of the query takes its closest match in a text, by spelling or by meaning."""

    def __init__(self, query: str) -> None:
        asked = [keywords(facet) for facet in facets(query)]
        self._words = list(dict.fromkeys(word for facet in asked for word in facet))
        vectors = word_vectors(self._words)
        weights = lengths(vectors)
        weights[weights == 0] = weights.max(initial=1)  # a number, or a word in another script
        self._vectors = to_unit(vectors)
        shares = np.array([[word in facet for word in self._words] for facet in asked]) * weights
        self._shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
        self._matches: dict[str, Floats] = {}

    def of_links(self, links: Sequence[PageLink], title: str = "", text: str = "") -> list[float]:
        """For the links of a page with this title and Markdown."""
        around: dict[str, float] = {}
        linking = [line for line in text.split("\n") if "](" in line][:_MOST_LINES]
        scores = self.of([without_targets(line)[:_LONGEST_LINE] for line in linking])
        for line, score in zip(linking, scores, strict=True):
            for found in LINK.finditer(line) if score else ():
                url = found["url"].partition("#")[0]
                around[url] = max(around.get(url, 0), score)
        inherited, *own = self.of([title, *(f"{x.text} {_spelled(x.url)}" for x in links)])
        return [
            score
            + CONTEXT * around.get(link.url, 0)
            + INHERITED * inherited
            + HUB * (bool(text) and link.text.lower() in _HUBS)
            for link, score in zip(links, own, strict=True)
        ]

    def of(self, texts: Sequence[str]) -> list[float]:
        """From 0 to 1, for the facet that each text serves best."""
        if not self._words:
            return [0] * len(texts)
        batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
        return [score for batch in batches for score in self._score(batch)]

    def _score(self, texts: Sequence[str]) -> list[float]:
        split = [words(text) for text in texts]
        matches = self._learn({word for each in split for word in each})
        return [
            float((self._shares @ np.max([matches[w] for w in each], axis=0)).max()) if each else 0
            for each in split
        ]

    def _learn(self, needed: set[str]) -> dict[str, Floats]:
        if len(self._matches) > _MOST_WORDS:
            self._matches = {}
        matches = self._matches
        if new := list(needed - matches.keys()):
            cosines = np.einsum("ik,jk", to_unit(word_vectors(new)), self._vectors)
            closeness = np.clip((cosines - UNRELATED) / (1 - UNRELATED), 0, 1)
            for word, row in zip(new, closeness, strict=True):
                row[[_is_form_of(word, asked) for asked in self._words]] = 1
                matches[word] = row
        return matches


def _is_form_of(word: str, asked: str) -> bool:
    """Addresses run words together, as do scripts without spaces."""
    is_long = len(asked) >= STEM or not asked.isascii()
    return asked == word or (is_long and asked[: max(STEM, len(asked) - 3)] in word)


def _spelled(url: str) -> str:
    parts = urlsplit(url)
    return unquote(f"{parts.path.removesuffix('.html')} {parts.query}")
