"""Planning with no model: the question's own parts, then the names and links in what was read."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import urldefrag

from researchpack.inquiry.planning import SearchLead
from researchpack.inquiry.sifting import Pick
from researchpack.inquiry.state import Standing, SubQuestion
from researchpack.passages.rank import facets
from researchpack.research.evidence import quotable
from researchpack.text.markdown import LINK
from researchpack.text.urls import url_key
from researchpack.text.words import FILLER, keywords

TERMS, LINKS = 2, 2  # followed for a sub-question in one pass
FEW_KEYWORDS = 2  # a part with no more than these cannot be searched for alone

_ASKING = r"(?:what|which|who|whom|whose|when|where|why|how|is|are|does|do|did|can|should)\b"
_BREAK = re.compile(
    rf"(?<=\?)\s+|(?<=？)|;\s+|\n\s*(?:[-*•]|\d+[.)])\s+|,\s+(?:and\s+)?(?=(?:what|how|why)\b)"
    rf"|,\s+and\s+(?=(?:(?:in|on|by|for|from|since|to|with)\s+)?{_ASKING})"
    r"|\s+and\s+(?=(?:what|which|who|when|where|why|how)\s+\w+\s+\w)",
    re.I,
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|he|his|she|her|those|these|this)\b"
    r"|\b(?:is|does|did|of|for|in|with|was|to|has|can) that\b|^that\b",
    re.I,
)
# A code span, an identifier, or capitalised words that do not open a sentence.
_TERM = re.compile(
    r"`([^`\n]{3,40})`|\b([A-Za-z]\w*_\w+)|(?<=[a-z,] )([A-Z][\w-]+(?: [A-Z][\w-]+){0,3})"
)


def first_leads(question: str, most: int) -> list[SearchLead]:
    pieces = [piece for facet in question.split("|") for piece in _BREAK.split(f"\n{facet}")]
    parts = facets("|".join(re.sub(r"(?i)^\s*(?:and|also)\b,?", "", piece) for piece in pieces))
    parts = [part for part in parts if keywords(part)] or [question]
    if len(parts) > most:
        parts[most - 1 :] = [" ".join(parts[most - 1 :])]
    leads: list[SearchLead] = []
    for part in parts:
        leans = leads and (_REFERS_BACK.search(part) or len(keywords(part)) <= FEW_KEYWORDS)
        query = f"{part} {_subject(parts[0], part)}" if leans else part
        leads.append(
            SearchLead(part[0].upper() + part[1:], (query.strip(),), after=len(leads) * bool(leans))
        )
    return leads


def next_leads(standing: Standing) -> list[SearchLead]:
    """A part that leans on another is searched for with that one's terms, others with their own."""
    leads = []
    for part in standing.parts.values():
        teller = standing.parts.get(part.plan.after, part)
        terms = teller.verdicts[-1].terms if teller.verdicts else ()
        asked = " ".join(keywords(part.question))
        queries = [f"{term} {asked}" for term in terms[:TERMS]]
        fresh = [query for query in (*part.plan.queries, *queries) if query not in part.queries]
        if fresh or unread_links(part):
            leads.append(SearchLead(part.question, tuple(fresh), unread_links(part), part.gap))
    return leads


def unread_links(part: SubQuestion) -> tuple[str, ...]:
    tried = {url_key(page.url) for page in part.pages}
    tried.update(url_key(url) for effort in part.efforts for url in effort.task.links)
    links = (urldefrag(url).url for verdict in part.verdicts for url in verdict.links)
    return tuple(dict.fromkeys(url for url in links if url_key(url) not in tried))[:LINKS]


def terms_in(picks: Sequence[Pick], question: str) -> list[str]:
    """The names that the best passages use and the question does not, most telling first."""
    known, weights = {*keywords(question), *FILLER}, Counter[str]()
    for place, pick in enumerate(picks, 1):
        for term in map("".join, _TERM.findall(quotable(pick.passage))):
            if not known.issuperset(keywords(term)):
                weights[term] += len(picks) // place
    return [term for term, _ in weights.most_common(TERMS)]


def links_in(picks: Sequence[Pick], question: str) -> list[str]:
    """Those of the best passages whose text shares a word with the question or its terms."""
    wanted = {word[:4] for word in keywords(" ".join([question, *terms_in(picks, question)]))}
    return [
        url
        for pick in picks
        for image, text, url in LINK.findall(pick.passage.text)
        if not image
        and url.startswith(("http://", "https://"))
        and wanted.intersection(word[:4] for word in keywords(text))
    ]


def _subject(first: str, part: str) -> str:
    """What the question is about: the names in its first part, or else that part's keywords."""
    names = ["".join(groups) for groups in _TERM.findall(first)] or keywords(first)[:6]
    return " ".join(name for name in names if name.lower() not in part.lower())
