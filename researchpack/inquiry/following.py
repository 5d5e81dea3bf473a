"""Planning with no model: the question's own parts, then the names and links in what was read."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import urldefrag

from researchpack.inquiry.planning import SearchLead
from researchpack.inquiry.sifting import Pick
from researchpack.inquiry.state import Standing, SubQuestion
from researchpack.passages.rank import facets
from researchpack.text.markdown import LINK
from researchpack.text.urls import url_key
from researchpack.text.words import FILLER, keywords

TERMS, LINKS = 2, 2  # followed for a sub-question in one pass
FEW_KEYWORDS = 2  # a part with no more than these cannot be searched for alone

_ASKING = r"(?:what|which|who|whom|whose|when|where|why|how|is|are|does|do|did|can|should)\b"
_SENTENCE_BREAK = re.compile(r"\n[ \t]*(?:[-*•]|\d+[.)])\s+|(?<=\?)(?=\s)|(?<=？)")
_CLAUSE_BREAK = re.compile(
    r"; |, (?=(?:what|how|why)\b)"
    rf"|, and (?=(?:(?:in|on|by|for|from|since|to|with) )?{_ASKING})"
    r"|, (?=(?:can|is|are|does|do|should) (?:it|they|I|we|you|there)\b)"
    r"| and (?=(?:what|which|who|when|where|why|how) \w+ \w)",
    re.I,
)
# "How do I add a theme and deploy the site?" Only a verb stands so between "and" and an article.
_SECOND_TASK = re.compile(
    r"\b(how (?:(?:do|can|should) (?:I|we|you)|to) )([^?|\n]{8,200}?),? and (?:then )?"
    r"(?!(?:in|on|at|to|of|for|from|with|without|by|not|also|all|both|if|is|are|do|does|can)\b)"
    r"(?=[a-z]+ (?:the|an?|my|our|your|it|them) )",
    re.I,
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|he|his|she|her|those|these|this|the same)\b"
    r"|\b(?:is|does|did|of|for|in|with|was|to|has|can) that\b|^that\b",
    re.I,
)
# A code span, an identifier, or capitalised words that do not open a sentence.
_TERM = re.compile(
    r"`([^`\n]{3,40})`|\b([A-Za-z]\w*_\w+)"
    r"|(?<=[a-z,] )([A-Z][\w-]+(?:\.[a-z]+)?(?: [A-Z][\w-]+){0,3})"
)
_NAME = r"[A-Z][\w+#-]+(?:\.[a-z]+)?(?: [A-Z][\w-]+){0,3}"
_NAMES = re.compile(
    rf"(?<=[a-z] ){_NAME}(?:, {_NAME}){{0,2}},? (?:and|or) (?:(?:in|on|for|with) )?{_NAME}"
)
_STANDS_FOR_TOPIC = re.compile(r"\b(?:it|them|each|both|the same)\b", re.I)


def first_leads(question: str, most: int) -> list[SearchLead]:
    leads: list[SearchLead] = []
    first = ""  # the latest part that stands alone
    for sentence in facets(_SENTENCE_BREAK.sub("|", f"\n{question}")):
        clauses = _CLAUSE_BREAK.split(_SECOND_TASK.sub(r"\1\2; \1", sentence))
        for place, clause in enumerate(clauses):
            part = re.sub(r"(?i)^(?:and|also)\b,? ", "", clause).strip()
            if not keywords(part):
                continue
            worded = part[0].upper() + part[1:]
            if leads and _leans(part, is_clause=place > 0):
                leads.append(SearchLead(worded, _with_subject(part, first), after=len(leads)))
            else:
                first = part
                leads.append(SearchLead(worded, _for_each_subject(part)))
    if len(leads) > most:  # the last one takes the rest, so that none is dropped
        rest = leads[most - 1 :]
        queries = tuple(query for lead in rest for query in lead.queries)
        leads[most - 1 :] = [SearchLead(" ".join(lead.question for lead in rest), queries)]
    return leads or [SearchLead(question, (question,))]


def subjects_in(question: str) -> list[str]:
    """Names that are asked about side by side, as in "How do Python and Ruby sort?"."""
    listed = _NAMES.search(question)
    return re.findall(_NAME, listed[0]) if listed else []


def without_subjects(question: str) -> str:
    """A manual rarely names its own subject, so those names choose pages and not passages."""
    return _NAMES.sub("", question, count=1)


def has_own_subject(question: str) -> bool:
    return bool(_TERM.search(question))


def next_leads(standing: Standing) -> list[SearchLead]:
    """A part that leans on another is searched for with that one's terms, others with their own."""
    leads = []
    for part in standing.parts.values():
        teller = standing.parts.get(part.plan.after, part) if _needs_answer(part.question) else part
        terms = teller.verdicts[-1].terms if teller.verdicts else ()
        asked = " ".join(keywords(part.question))
        queries = [f"{term} {asked}" for term in terms[:TERMS]]
        fresh = [query for query in (*part.plan.queries, *queries) if query not in part.queries]
        if fresh or unread_links(part):
            leads.append(SearchLead(part.question, tuple(fresh), part.gap))
    return leads


def unread_links(part: SubQuestion) -> tuple[str, ...]:
    tried = {url_key(page.url) for page in part.pages}
    tried.update(url_key(url) for effort in part.efforts for url in effort.task.links)
    links = (urldefrag(url).url for verdict in part.verdicts for url in verdict.links)
    return tuple(dict.fromkeys(url for url in links if url_key(url) not in tried))[:LINKS]


def terms_in(picks: Sequence[Pick], question: str) -> list[str]:
    """The names that the best sentences use and the question does not, most telling first."""
    known, weights = {*keywords(question), *FILLER}, Counter[str]()
    for place, pick in enumerate(picks, 1):
        for term in dict.fromkeys(map("".join, _TERM.findall(pick.focus or pick.text))):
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


def _leans(part: str, *, is_clause: bool) -> bool:
    """Whether it needs the part before. "Its" may as well mean a name in the part itself."""
    before, *after = _REFERS_BACK.split(part, maxsplit=1)
    if _TERM.search(before):
        return False
    return bool(after) or is_clause or len(keywords(part)) <= FEW_KEYWORDS


def _needs_answer(part: str) -> bool:
    """Whether the names in an earlier part's answer help. Otherwise they lead the search astray."""
    is_bare = _REFERS_BACK.search(part) or len(keywords(part)) <= FEW_KEYWORDS
    return bool(is_bare) and not has_own_subject(part)


def _for_each_subject(part: str) -> tuple[str, ...]:
    """Few pages cover two subjects, and one search for both finds only the better known."""
    asked = re.sub(r" (?:each|both)\b", "", part)
    return tuple(_NAMES.sub(name, asked, count=1) for name in subjects_in(asked)) or (part,)


def _with_subject(part: str, first: str) -> tuple[str, ...]:
    """Queries with the names in the first part, or its keywords if this one needs its topic."""
    names = ["".join(groups) for groups in _TERM.findall(first)]
    needs_topic = len(keywords(part)) <= FEW_KEYWORDS or _STANDS_FOR_TOPIC.search(part)
    if needs_topic and has_own_subject(part):  # the same topic, of another subject
        subjects = [keywords(_TERM.sub("", first))[:8]]
    elif needs_topic or not names:
        subjects = [keywords(each)[:8] for each in _for_each_subject(first)]
    else:
        subjects = [names[:1], names]
    added = ([word for word in each if word.lower() not in part.lower()] for each in subjects)
    return tuple(dict.fromkeys(" ".join([part, *words]) for words in added))
