"""The learned block scorer, and the data file that holds it."""

import gzip
import json
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from researchpack.read.html.columns import Columns
from researchpack.read.html.context import describe_context
from researchpack.read.html.features import Lexicon, describe
from researchpack.read.html.forest import Forest
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.outline import Outline

MODEL_PATH = Path(__file__).with_name("model.json.gz")
LOSS_COST = 3  # in training, of losing content, against 1 for keeping boilerplate
_DISCUSSION = re.compile("discussion|qapage|forum")
# Chances, from 0 to 255.
CERTAIN = 235  # from which the rules take a block for content
_CLEAR = 150  # from which a page is taken to be of a kind


class PageKind(StrEnum):
    STORY = "story"  # one text, beside which comments and teasers are clutter
    THREAD = "thread"  # in which replies are the content
    PRODUCT = "product"  # known only by what the page states
    OTHER = "other"  # such as a manual or a listing


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    first: Forest  # judges each block by its own features
    kinds: dict[PageKind, Forest]  # each tells whether the page is of its kind
    second: Forest  # judges each block again, knowing the first verdicts around it
    second_in_story: Forest  # the same, having learned only from stories

    def judge(self, outline: Outline, metadata: Metadata) -> tuple[PageKind, bytes]:
        """The kind of page, and each block's chance of being main content, from 0 to 255."""
        columns = describe(outline, metadata, self.lexicon)
        columns |= describe_context(outline, columns, self.first.predict(columns))
        kind = stated_kind(metadata) or kind_of(
            self.kinds, page_row(outline, columns, self.lexicon)
        )
        columns |= kind_column(kind, len(outline.blocks))
        return kind, (self.second_in_story if kind is PageKind.STORY else self.second).predict(
            columns
        )


def stated_kind(metadata: Metadata) -> PageKind | None:
    """A site may call any of its pages an "article", so that word says nothing."""
    if _DISCUSSION.search(metadata.types):
        return PageKind.THREAD
    if "product" in metadata.types:
        return PageKind.PRODUCT
    return PageKind.STORY if metadata.published and "newsarticle" in metadata.types else None


def kind_of(forests: dict[PageKind, Forest], row: Columns) -> PageKind:
    return next(
        (kind for kind, x in forests.items() if x.predict(row)[0] >= _CLEAR), PageKind.OTHER
    )


def kind_column(kind: PageKind, count: int) -> Columns:
    return {"page.is_thread": bytes([kind is PageKind.THREAD]) * count}


def page_row(outline: Outline, columns: Columns, lexicon: Lexicon) -> Columns:
    """The likeliest block of the template with the most content, which stands for its page."""
    merits = list(zip(columns["template.content_share"], columns["chance"], strict=True))
    block = merits.index(max(merits))
    row = {name: column[block : block + 1] for name, column in columns.items()}
    return row | lexicon.kind_columns(outline)


@cache
def load_model(path: Path = MODEL_PATH) -> Model:
    data = json.loads(gzip.decompress(path.read_bytes()))
    kinds = {PageKind(kind): _forest(**forest) for kind, forest in data["kinds"].items()}
    forests = {name: _forest(**data[name]) for name in ("first", "second", "second_in_story")}
    return Model(lexicon=Lexicon(**data["lexicon"]), kinds=kinds, **forests)


def _forest(
    questions: list[tuple[str, int]], trees: list[tuple[list[int], str]], scale: float
) -> Forest:
    return Forest(questions, [(asks, bytes.fromhex(leaves)) for asks, leaves in trees], scale)
