"""The learned block scorer, and the data file that holds it."""

import gzip
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from researchpack.read.html.context import describe_context
from researchpack.read.html.features import Lexicon, describe
from researchpack.read.html.forest import Forest
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.outline import Outline

MODEL_PATH = Path(__file__).with_name("model.json.gz")
LOSS_COST = 3  # in training, of losing content, against 1 for keeping boilerplate


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    first: Forest  # judges each block by its own features
    second: Forest  # judges it again, knowing the first verdicts around it

    def chances(self, outline: Outline, metadata: Metadata) -> bytes:
        """Each block's chance of being main content, from 0 to 255."""
        columns = describe(outline, metadata, self.lexicon)
        return self.second.predict(columns | describe_context(outline, self.first.predict(columns)))


@cache
def load_model(path: Path = MODEL_PATH) -> Model:
    data = json.loads(gzip.decompress(path.read_bytes()))
    return Model(Lexicon(**data["lexicon"]), _forest(**data["first"]), _forest(**data["second"]))


def _forest(
    questions: list[tuple[str, int]], trees: list[tuple[list[int], str]], scale: float
) -> Forest:
    return Forest(questions, [(asks, bytes.fromhex(leaves)) for asks, leaves in trees], scale)
