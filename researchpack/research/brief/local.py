"""A brief from rules alone: the goal's own words, aimed at the usual kinds of source."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from researchpack.research.brief.types import MIN_SEEDS, Brief, PlannedCall
from researchpack.text.words import FILLER, fold, words

MAX_TOPIC_WORDS, MAX_TOPIC_CHARS = 8, 100
MAX_TOPICS, SHORT_GOAL_WORDS = 5, 8


@dataclass(frozen=True)
class GoalClass:
    cues: str  # a pattern for the start of a word in the goal
    branch: str
    freshness: str
    angles: str  # what to add to the topic, separated by commas
    gap: str


# In order of precedence: "migration bug" is a bug.
CLASSES = {
    "security": GoalClass(
        r"cve\b|vulnerab|exploit|security|advisory|malware",
        "web",
        "days",
        "CVE, security advisory, site:nvd.nist.gov, site:github.com/advisories, fixed version, "
        "mitigation",
        "Which versions are affected, and which has the fix?",
    ),
    "bug": GoalClass(
        r"bugs?\b|\w*error|\w*exception|crash|fail|broken|hangs?\b|leak|not working",
        "web",
        "months",
        "site:github.com issues, workaround, root cause, fixed in, regression, minimal example",
        "Is there a confirmed cause, and a released fix?",
    ),
    "migration": GoalClass(
        r"migrat|upgrad|switch|moving\b|porting\b",
        "both",
        "months",
        'migration guide, breaking changes, "we migrated", rollback, deprecated, compatibility',
        "What broke for those who did it?",
    ),
    "pricing": GoalClass(
        r"pric|costs?\b|cheap|billing|fees?\b|free tier",
        "web",
        "weeks",
        "pricing, free tier limits, price increase, hidden costs, overage fees, cost calculator",
        "Is the price current, and what does it leave out?",
    ),
    "sentiment": GoalClass(
        r"opinion|reviews?\b|experiences?\b|worth\b|think\b|complain|sentiment",
        "reddit",
        "months",
        'worth it site:reddit.com, regret site:reddit.com, "switched from", long term review, '
        "complaints, honest opinion",
        "What do long-term users say, on both sides?",
    ),
    "product_launch": GoalClass(
        r"launch|announc|released?\b|latest\b|newest\b",
        "both",
        "days",
        "announcement, release notes, availability, first impressions, changelog, roadmap",
        "What has shipped, and what is only announced?",
    ),
    "synthesis": GoalClass(
        r"compar|vs\b|versus|survey|state of|best\b|evidence|stud(y|ies)|overview",
        "both",
        "months",
        "systematic review, survey, site:arxiv.org, benchmark, trade-offs, methodology",
        "Which claims have a source that is independent of the maker?",
    ),
    "spec": GoalClass(
        r"api\b|spec\b|specification|rfc|config|syntax|how (do|does|to)\b|docs\b|documentation",
        "web",
        "months",
        "documentation, reference, specification, site:github.com, changelog, "
        "site:stackoverflow.com",
        "Which version does each source describe?",
    ),
    "other": GoalClass(
        r"",
        "both",
        "months",
        "history, definition, site:wikipedia.org, timeline, research, interview",
        "Which source is the primary one?",
    ),
}
ANY_GOAL_ANGLES = "{year}, limitations, explained, alternatives, examples, site:reddit.com"
_REQUEST_WORDS = frozenset(
    {"find", "out", "want", "know", "please", "whether", "need", "tell", "me", "should", "we"}
    | {"our", "my", "us", "explain", "vs", "versus"}
)
_TERM = re.compile(r'"[^"]{1,80}"|[^\s"]+')
_CUE = re.compile("|".join(each.cues for each in CLASSES.values() if each.cues))
_VERSION = re.compile(r"v?\d[\w.]*")


def local_brief(goal: str, tools: Collection[str], today: date) -> Brief:
    name, cue = next(
        (name, found[0])
        for name, goal_class in CLASSES.items()
        if (found := re.search(rf"(?<!\w)(?:{goal_class.cues})\w*", fold(goal)))
    )
    goal_class = CLASSES[name]
    angles = f"{goal_class.angles},{ANY_GOAL_ANGLES.format(year=today.year)}".split(",")
    topics = _topics(goal)
    main = next((topic for topic in topics if cue in fold(topic)), topics[0])
    seeds = dict.fromkeys([main, *topics, *(_seed(main, angle) for angle in angles)])
    steps = [
        PlannedCall(
            "smart-web-search", "Reword the seeds, which rules made, and send those that fit."
        ),
        PlannedCall(
            "smart-scrape-links", "Quote the best pages, with one facet for each open question."
        ),
    ]
    return Brief(
        goal_class=name,
        class_reason=f"The goal says “{cue}”." if name != "other" else "",
        branch=goal_class.branch,
        branch_reason="",
        freshness=goal_class.freshness,
        first_calls=[step for step in steps if step.tool in tools],
        seeds=list(seeds)[:MIN_SEEDS],
        hints=[
            "Put the names, versions and exact phrases that you meet into the next queries.",
            "Once you know the primary source's domain, search it with site:.",
        ],
        gaps=[goal_class.gap, "Where do sources disagree, and which is newer?"],
        stop_criteria=[
            "Each part of the goal has a quote from a page that you read.",
            "A pass brings no new term or source.",
        ],
    )


def _seed(topic: str, angle: str) -> str:
    """The angle "price increase" adds one word to a topic that has "price"."""
    said = fold(topic).split()
    added = [word for word in angle.split() if fold(word) not in said]
    return " ".join([topic, *(added or angle.split())])


def _topics(goal: str) -> list[str]:
    """A query for each clause of the goal, so that no query mixes the versions of two things."""
    goal = re.sub(r"(?i)\b(how) (?:long|often|far|big|well|fast)\b", r"\1", goal)
    typed = _TERM.findall(re.sub("[“”]", '"', goal))
    is_short = len(_telling(typed)) <= SHORT_GOAL_WORDS
    clauses: list[list[str]] = [[]]
    for term, after in pairwise([*typed, ""]):
        clauses[-1].append(term)
        is_end = term[-1] in ",;:?!.，。；？" or (_VERSION.fullmatch(term) and after != "to")
        if is_end and not is_short:
            clauses.append([])
    topics = [terms for clause in clauses if (terms := _telling(clause))] or [typed]
    # A clause that names nothing is about the goal's first names or, failing those, first words.
    opening = [term for term in topics[0] if not _CUE.match(fold(term))]
    subject = (list(filter(_is_name, opening)) or opening)[:2]
    topics[1:] = [each if any(map(_is_name, each)) else [*subject, *each] for each in topics[1:]]
    return list(dict.fromkeys(map(_query, topics)))[:MAX_TOPICS]


def _telling(typed: list[str]) -> list[str]:
    """The words that say something, as typed, with quoted phrases whole."""
    terms = [re.sub(r"['’]s$", "", term.strip("?!,;:()？。").rstrip(".")) for term in typed]
    telling = []
    for before, term, after in zip(["", *terms], terms, [*terms[1:], ""], strict=False):
        joins_versions = term == "to" and _VERSION.fullmatch(before) and _VERSION.fullmatch(after)
        if joins_versions or (words(term) and fold(term) not in FILLER | _REQUEST_WORDS):
            telling.append(term)
    return telling


def _is_name(term: str) -> bool:
    """Capitalised, and not merely a verb that opens the goal, such as "Compare"."""
    return term != term.lower() and not _CUE.match(fold(term))


def _query(terms: list[str]) -> str:
    """Of a long clause, names, versions and phrases are kept before ordinary words."""
    plain = [term.isalpha() and term.islower() and term != "to" for term in terms]
    kept = sorted(sorted(range(len(terms)), key=plain.__getitem__)[:MAX_TOPIC_WORDS])
    return " ".join(terms[at][:MAX_TOPIC_CHARS] for at in kept)
