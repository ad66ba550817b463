"""An id in a numbered series, such as `Sprint 4`, `04-02` or `AUTH-01`."""

import re
from typing import NamedTuple

# The levels of a number, each with any letter after it: 4.1a is ((4, ""), (1, "a")).
Number = tuple[tuple[int, str], ...]

NUMBER = r"\d{1,6}[a-zA-Z]?(?:\.\d{1,6}[a-zA-Z]?)*"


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
