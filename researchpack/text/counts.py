"""Numbers of things, in words."""


def counted(number: int, noun: str) -> str:
    """Such as "1 page", "1,200 matches" or "2 entries"."""
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("y"):
        return f"{number:,} {noun[:-1]}ies"
    return f"{number:,} {noun}es" if noun.endswith(("s", "ch")) else f"{number:,} {noun}s"
