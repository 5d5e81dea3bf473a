"""A brief from rules alone: the goal's own words, aimed at the usual kinds of source."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from researchpack.research.brief.types import Brief, PlannedCall
from researchpack.text.words import FILLER, fold

MAX_TOPIC_WORDS, MAX_TOPIC_CHARS = 8, 100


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
ANY_GOAL_ANGLES = """official, {year}, {last_year}, explained, guide, examples, FAQ, limitations,
    problems, alternatives, comparison, case study, analysis, data, criticism, lessons learned,
    common mistakes, recent changes, site:reddit.com, site:news.ycombinator.com, filetype:pdf"""
_REQUEST_WORDS = frozenset(
    {"find", "out", "want", "know", "please", "whether", "need", "tell", "me"}
)


def local_brief(goal: str, tools: Collection[str], today: date) -> Brief:
    name, cue = next(
        (name, found[0])
        for name, goal_class in CLASSES.items()
        if (found := re.search(rf"(?<!\w)(?:{goal_class.cues})\w*", fold(goal)))
    )
    goal_class = CLASSES[name]
    general = ANY_GOAL_ANGLES.format(year=today.year, last_year=today.year - 1)
    angles = ["", *goal_class.angles.split(","), *general.split(",")]
    topic = _topic(goal)
    steps = [
        PlannedCall(
            "smart-web-search", "Send all the seeds in one call, with the goal as the extract."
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
        seeds=[_seed(topic, angle) for angle in angles],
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


def _topic(goal: str) -> str:
    """The goal's telling words as typed, with quoted phrases whole."""
    goal = re.sub(r"(?i)\b(how) (?:long|often|far|big|well|fast)\b", r"\1", goal)
    typed = re.findall(r'"[^"]{1,80}"|[^\s"]+', re.sub("[“”]", '"', goal))
    terms = [re.sub(r"['’]s$", "", term.strip("?!,;:()？。").rstrip(".")) for term in typed]
    telling = [term for term in terms if term and fold(term) not in FILLER | _REQUEST_WORDS]
    telling = list(dict.fromkeys(telling)) or typed
    # Of a long goal, keep names, versions and phrases before ordinary words.
    kept = sorted(telling, key=lambda term: term.isalpha() and term.islower())[:MAX_TOPIC_WORDS]
    return " ".join(term[:MAX_TOPIC_CHARS] for term in telling if term in kept)
