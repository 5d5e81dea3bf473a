"""Lead an analyst's question to a filing's financial statements.

The question says "capex" or "quick ratio", and the statement has neither: its rows have few words,
and those are an accountant's. A hundred pages of prose share more words with the question.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from researchpack.passages.cut import Passage
from researchpack.passages.meaning import Floats, Ints
from researchpack.passages.sentences import Sentence

# Each statement: its names, and each row as a question calls it and as the statement does.
_NAMES = {
    "income": r"income statement|statements? of (?:consolidated )?"
    r"(?:comprehensive )?(?:income|operations|earnings|loss)"
    r"|(?:earnings|operations) statement|\bp&l\b|profit (?:and|&) loss"
    r"|statements? of profit or loss",
    "balance": r"balance sheet|statements? of financial (?:position|condition)",
    "cash": r"cash ?flows? statement|statements? of (?:consolidated )?cash ?flow",
}
_ROWS = {
    "income": {
        r"revenues?|sales|top ?line|turnover|margins?|dso|capital.intens\w+": (
            r"(?:total|net) (?:net |operating )?(?:revenue|sales)|(?:revenues?|sales)\W*\d"
        ),
        r"cogs|cost of (?:goods|sales|revenue)|gross \w+|inventory turnover|d[ip]o"
        r"|days (?:payable|inventory)|cash conversion": r"costs? of |gross (?:profit|margin)",
        r"sg ?& ?a|overheads?|opex|operating expenses": r"administrative|total operating",
        r"r ?& ?d|research and development": r"research",
        r"operating (?:income|profit|margin)|ebit(?:da)?|interest cover\w*": (
            r"operating (?:\(loss\) )?(?:income|profit|earnings|loss)|from operations"
        ),
        r"interest (?:expense|cover\w*)": r"interest expense|finance (?:cost|expense)",
        r"tax rate|tax expense|pre-?tax": r"income tax|before tax|taxation",
        r"net (?:income|profit|earnings|loss|margin)|bottom line|ro[ae]|return on \w+"
        r"|(?:payout|retention) ratio": r"net (?:\(loss\) )?(?:income|earnings|loss)|profit for",
        r"eps|(?:earnings|income) per share": r"diluted|basic",
    },
    "balance": {
        r"quick ratio|acid.test|net debt|cash (?:and|&) (?:cash )?equivalents|cash on hand": (
            r"cash and|(?:short.term|marketable) (?:investments|securities)"
        ),
        r"receivables?|net ar|dso|quick ratio|cash conversion": r"receivable",
        r"inventor(?:y|ies)|dio|dpo|quick ratio|cash conversion": r"inventor",
        r"payables?|dpo|cash conversion": r"payable",
        r"(?:current|quick|cash flow) ratio|working capital|current (?:assets|liabilities)"
        r"|liquidity": r"total current",
        r"pp ?[&n]? ?e|fixed.assets?|property,? plant|capital.intens\w+": r"property",
        r"total assets|roa|return on assets|asset turnover|capital.intens\w+": r"total assets",
        r"debt|borrowings|leverage|gearing": r"debt|borrowings",
        r"roe|(?:on|to|holders'?|total).equity|book value": r"total [\w’' ]{0,30}equity",
    },
    "cash": {
        r"capex|capital (?:expenditures?|spending|intens\w+)|capital-intens\w+|fcf|free cash": (
            r"capital (?:expenditure|spending)|property|equipment"
        ),
        r"operating cash|cash (?:flows? )?from operati\w+|fcf|free cash": (r"operating activities"),
        r"investing": r"investing activities",
        r"financing": r"financing activities",
        r"d ?& ?a|depreciation|ebitda": r"depreciation|amorti[sz]ation",
        r"buy-?backs?|repurchases?": r"repurchase|treasury|own shares",
        r"dividends?|(?:payout|retention) ratio": r"dividends",
    },
}
_TITLE = re.compile(
    "|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items())
    .replace(" ?", "")
    .replace(" ", "")
    + "|(?P<other>statements?of.{0,40}equity|notesto.{0,30}statements)"
)
_YEARS = re.compile(r"\b(?:19|20)\d\d\b.{1,40}\b(?:19|20)\d\d\b", re.S)
# The statements give totals, and no causes or plans.
_ASKS_MORE = re.compile(
    r"\b(?:why|drove|driv\w+|caus\w+|reasons?|polic\w+|risks?|segments?|regions?|geograph\w+"
    r"|customers?|categor\w+|guidance|expect\w*|plans?|adjusted|non.gaap)\b"
)
_EXTRACT = re.compile("data|summary|selected|consolidating")  # in a title
_LAST_CELL = re.compile(r"\d[ \xa0)%|\r]{0,20}$", re.M)
_LONGEST_TITLE = 120
_LONGEST_BREAK = 400  # characters with no row of figures, after which a statement has ended
_LEAST_ROWS = 3  # of those above; a table of contents has titles and figures too

# Scores, against the best of any sentence on the same page.
ASKED_ROW, NAMED, IMPLIED = 2.0, 0.5, -0.75
OWN_SHARE = 0.1  # of its own score, which still orders the rows


class _Statement(NamedTuple):
    kind: str
    start: int  # among the sentences
    end: int


class _Title(NamedTuple):
    kind: str
    words: str


_UNTITLED = _Title("", "")


class Statements:
    def __init__(self, passages: Sequence[Passage], sentences: Sequence[Sentence]) -> None:
        self._passages, self._sentences = passages, sentences

    def lifted(self, question: str, odds: Floats) -> Floats:
        """The scores, with those of the statements and rows that the question needs raised."""
        lifted, question = odds.copy(), question.lower()
        for kind, rows in _ROWS.items():
            is_named = re.search(_NAMES[kind], question)
            asked = [row for term, row in rows.items() if re.search(rf"\b(?:{term})\b", question)]
            if not (is_named or asked):
                continue
            row_level, rest = ASKED_ROW, NAMED if is_named else IMPLIED
            if not is_named and _ASKS_MORE.search(question):
                row_level, rest = IMPLIED, -np.inf
            for _, start, end in (x for x in self._found if x.kind == kind):
                best = odds[self._sources == self._sources[start]].max()
                levels = np.full(end - start, rest, np.float32)
                for at, sentence in enumerate(self._sentences[start:end]):
                    if any(re.search(row, sentence.text.lower()) for row in asked):
                        levels[at] = row_level
                levels[: _head_length(self._sentences[start:end])] = levels.max()
                levels += best + OWN_SHARE * (odds[start:end] - best)
                lifted[start:end] = np.maximum(lifted[start:end], levels)
        return lifted

    @cached_property
    def _sources(self) -> Ints:
        return np.array([sentence.source for sentence in self._sentences])

    @cached_property
    def _found(self) -> list[_Statement]:
        """Of each kind on each page, the fullest. Notes and summaries repeat parts of it."""
        fullest: dict[tuple[int, str], tuple[int, _Statement]] = {}
        for found in (x for x in self._titled() if x.kind in _ROWS and x.end > x.start):
            own = self._sentences[found.start : found.end]
            text = "\n".join(sentence.text for sentence in own).lower()
            rows = sum(bool(re.search(row, text)) for row in _ROWS[found.kind].values())
            key = own[0].source, found.kind
            if rows >= _LEAST_ROWS and (key not in fullest or rows > fullest[key][0]):
                fullest[key] = rows, found
        return [found for _, found in fullest.values()]

    def _titled(self) -> Iterator[_Statement]:
        """Each run of figures beneath a statement's title."""
        current, heading, start, end, since = _UNTITLED, "", 0, 0, 0
        for at, sentence in enumerate(self._sentences):
            above, heading = heading, "".join(self._passages[sentence.passage].headings[-1:])
            title = _title_in(f"{heading if heading != above else ''}\n{sentence.text}")
            is_over = since > _LONGEST_BREAK or sentence.source != self._sentences[start].source
            # The same title after many rows is the statement's next page.
            if is_over or (title.kind and (title != current or end - start < _LEAST_ROWS)):
                yield _Statement(current.kind, start, end)
                current, start, end, since = title, at, at, 0
            if _LAST_CELL.search(sentence.text):
                end, since = at + 1, 0
            else:
                since += len(sentence.text)
        yield _Statement(current.kind, start, end)


def _title_in(text: str) -> _Title:
    """The last line that names a statement, if it is no sentence."""
    for line in reversed(text.lower().split("\n")):
        line = "".join(line.split()).strip("|*")  # a PDF's text may have spaces inside words
        is_short = 0 < len(line) <= _LONGEST_TITLE and not line.endswith((".", ",", ":"))
        if is_short and (found := _TITLE.search(line)):
            return _Title("other" if _EXTRACT.search(line) else found.lastgroup or "", found[0])
    return _UNTITLED


def _head_length(sentences: Sequence[Sentence]) -> int:
    """The title, the unit and the columns' years, without which a row says little."""
    return next((at for at, x in enumerate(sentences[:5], 1) if _YEARS.search(x.text)), 1)
