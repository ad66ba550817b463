"""An id in a numbered series, such as `Sprint 4`, `04-02` or `AUTH-01`."""

import re
from typing import NamedTuple

# The levels of a number, each with any letter after it: 4.1a is ((4, ""), (1, "a")).
Number = tuple[tuple[int, str], ...]

# It names both cases itself. A pattern that ignored case here too would take twice as long to compile.
NUMBER = r"(?-i:\d{1,6}[a-zA-Z]?(?:\.\d{1,6}[a-zA-Z]?)*)"


class Id(NamedTuple):
    """Ids of one series sort in their natural order. `04-02` has two numbers."""

    series: str
    numbers: tuple[Number, ...]

    @classmethod
    def of(cls, series: str, *numbers: str) -> "Id":
        return cls(series, tuple(map(parse_number, numbers)))

    def __str__(self) -> str:
        numbers = (".".join(f"{digits}{letter}" for digits, letter in number) for number in self.numbers)
        return f"{self.series} {'-'.join(numbers)}"


def parse_number(text: str) -> Number:
    return tuple((int(digits), letter) for digits, letter in re.findall(r"(\d+)([a-z]?)", text.lower()))


def spelled(number: Number, like: str = "") -> str:
    """The number as text, padded as `like` is: 3 gives "03" if `like` is "07"."""
    width = len(re.split(r"\D", like)[0]) if like.startswith("0") else 0
    return ".".join(
        f"{digits}{letter}".zfill(0 if level else width + len(letter))
        for level, (digits, letter) in enumerate(number)
    )


_VERSION = r"(?<![\d.])(\d{1,9}(?:\.\d{1,9})+)(-\w[\w.]*|\.?(?:a|b|rc|dev|post)\d[\w.]*|)"
_RELEASE = (10**9, "")
# Other words sort by the alphabet, as "alpha", "beta" and "rc" should.
_STAGES = {"dev": (0, "-"), "post": (10**9, "post")}


def version_in(text: str) -> tuple[Number, Number] | None:
    """The first version in the text. A candidate such as `1.2.0-rc.1` sorts before its release."""
    found = re.search(_VERSION, text.lower())
    if not found:
        return None
    parts = re.findall(r"(\d{1,9})|([a-z]+)", found[2].partition("..")[0])
    stages = tuple(_STAGES.get(word, (int(digits or 0), word)) for digits, word in parts)
    return parse_number(found[1]), stages or (_RELEASE,)
