"""Authors' names, in the parts that citation styles arrange."""

import re
from dataclasses import dataclass

from researchpack.text.escape import one_line

_PARTICLE = re.compile(r"v[ao]n|de[lnr]?|della|d[aiou]s?|l[ae]|te[nr]?|zu[mr]?|'t|bin|ibn|al|el|af")
# Capitalised, the other particles are as often given names.
_CAPITAL_PARTICLE = re.compile(r"Von|De[l]?|Della|Dos|Van")
_SUFFIX = re.compile(r",? (Jr|Sr|II|III|IV)\.?$")
_ORGANISATION = re.compile(
    r"\b(collaborat(ion|ors|ive)|consortium|group|team|committee|organi[sz]ation|association"
    r"|society|institute|university|council|network|project|cent(er|re)s?|agency|initiative"
    r"|investigators|foundation|department|laboratory|commission|research|inc|ltd)\b",
    re.IGNORECASE,
)
_GIVEN_PART = re.compile(r"(-?)([^\W\d_])[^\s.-]*")


@dataclass(frozen=True)
class Name:
    """An organisation, or someone with one name, has only `family`."""

    family: str  # with its particles: "van der Maaten"
    given: str = ""
    suffix: str = ""  # "Jr."

    @classmethod
    def of(cls, family: str, given: str = "", suffix: str = "") -> "Name":
        """From a source's own parts. Some leave the particles with the given names."""
        family, names = one_line(family), one_line(given).split()
        if found := _SUFFIX.search(family):
            family, suffix = family[: found.start()], found[1]
        while len(names) > 1 and _PARTICLE.fullmatch(names[-1]):
            family = f"{names.pop()} {family}"
        suffix = one_line(suffix).rstrip(".")
        suffix += "." if suffix in ("Jr", "Sr") else ""
        return cls(family, " ".join(map(_dotted, names)), suffix)

    @classmethod
    def parse(cls, whole: str) -> "Name":
        """From one string, which is a guess: a double surname cannot be told from a middle name."""
        whole = one_line(whole)
        if _ORGANISATION.search(whole):
            return cls(whole)
        suffix = ""
        if found := _SUFFIX.search(whole):
            whole, suffix = whole[: found.start()], found[1]
        family, comma, given = whole.partition(",")
        if comma:
            return cls.of(family, given, suffix)
        words = whole.split()
        particles = (
            at
            for at, word in enumerate(words[1:-1], 1)
            if _PARTICLE.fullmatch(word) or _CAPITAL_PARTICLE.fullmatch(word)
        )
        start = next(particles, len(words) - 1)
        return cls.of(" ".join(words[start:]), " ".join(words[:start]), suffix)

    @property
    def initials(self) -> str:
        """J.-P. for Jean-Paul."""
        parts = _GIVEN_PART.findall(self.given)
        return "".join(f"{hyphen or ' '}{letter.upper()}." for hyphen, letter in parts).lstrip(" -")

    def __str__(self) -> str:
        return " ".join(filter(None, (self.given, self.family, self.suffix)))


def _dotted(word: str) -> str:
    """Bare initials, as in "John A" or "JRR", with their stops."""
    is_initials = len(word) <= 3 and word.isalpha() and word.isupper()
    return " ".join(f"{letter}." for letter in word) if is_initials else word
