"""Small pieces of text that every floor writes. This module imports nothing, so start-up stays quick."""


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def plain(text: object) -> str:
    """Spell out control characters, so that a user's label cannot steer the terminal or break a line."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))
