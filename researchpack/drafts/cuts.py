"""Whether a real quote was cut so that it says something else."""

import re
from typing import Literal

from researchpack.text.markdown import without_marks
from researchpack.verify.quotes import Quote

Cut = Literal["", "doubtful", "reversed"]

_NOT = (
    r"\b(?:not(?! (?:only|just)\b)|no|never|cannot|\w+n['’]t|neither|nor|none|nobody|nothing"
    r"|without|hardly|rarely|seldom|unable|impossible|unlikely|fail(?:s|ed)? to"
    r"|nicht|kein\w{0,2}|nie(?:mals)?|pas|jamais|aucune?|nunca|não|не|нет)\b(?!-)"
)
_CJK_NOT = "不(?![过仅但同少断错])|没有?|无法|未(?!来)|并非"
_NEGATION = re.compile(f"{_NOT}|{_CJK_NOT}|ない|ません", re.IGNORECASE)
_DENIAL = r"\b(?:myth|misconception|false|untrue|wrong|mistake|den(?:y|ies|ied))\b"
_BETWEEN = r"(?:be|been|to|an?|the|any|have|yet|ever|even|always|\w+ly|possible|able|longer)"
# The negation governs the quote: "does not [work]", "no evidence that [it works]".
_GOVERNS = re.compile(
    rf"(?:{_NOT})(?: {_BETWEEN}){{0,3}}\W*$|(?:{_CJK_NOT})[能会可是要应]?$"
    rf"|(?:(?:\bno|\bnot|n['’]t) (?:\w+ )?(?:true|evidence|proof|guarantee|mean|case|imply|assume"
    rf"|think|believe|show)|{_DENIAL}(?: to \w+)?)(?: that)?\W*$",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[,;:.!?()—，；：。|]\s|[，；：。]|\n\n|\b(?:but|and|because|so|while|then)\b"
)
_LIMITS_AFTER = re.compile(
    r"\W*(?:only|unless|except|(?:is|are|was|were|does|do|can|will)(?: not|n['’]t)|nicht"
    r"|is (?:a myth|false|wrong))\b|(?:し|でき|では|され)?(?:ない|ません)",
    re.IGNORECASE,
)


def cut_of(typed: str, found: Quote, claim: str) -> Cut:
    """`claim` is the draft's sentence, which may have kept the negation in its own words."""
    before, _, after = (_plain(part) for part in found.in_sentence.partition(found.text))
    own_words = claim.replace(typed, " ")
    if _NEGATION.search(own_words) or re.search(_DENIAL, own_words):
        return ""
    clause = _CLAUSE_END.split(before)[-1]
    if _GOVERNS.search(clause[-100:]):
        return "reversed"
    is_hidden = len(_NEGATION.findall(_plain(found.text))) > len(_NEGATION.findall(typed))
    if is_hidden and not _CLAUSE_END.search(_plain(found.text)):
        return "reversed"
    return "doubtful" if is_hidden or _NEGATION.search(clause) or _LIMITS_AFTER.match(after) else ""


def has_negation(text: str) -> bool:
    return _NEGATION.search(text) is not None


def _plain(markdown: str) -> str:
    """On one line, but for the breaks between paragraphs."""
    return re.sub(r"(?<!\n)\n(?!\n)", " ", without_marks(markdown))
