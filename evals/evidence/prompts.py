"""The extractor's real first prompt for a question, without a server or a page to fetch."""

from researchpack.llm import templates
from researchpack.passages.cut import Passage, cut_passages
from researchpack.passages.rank import Ranker
from researchpack.research.reading_order import ReadingOrder


def first_look(text: str, question: str, max_input_chars: int) -> list[Passage]:
    passages = cut_passages(text)
    order = ReadingOrder(passages, Ranker(passages).best_passages(question), allowance=0)
    return order.first_look(1, max_input_chars - len(templates.load("extract")) - 300)
