"""The place of a node in a file, as a path of keys."""

from typing import NamedTuple

from mow_merge.core.model.ids import Id

WHOLE_FILE = "(whole file)"

_LONGEST_NAME = 40


class Segment(NamedTuple):
    """One level of an address."""

    key: str | Id  # A node that has no key is known by what it says.
    name: str  # This is for people, and is empty for a level that would mean nothing to them.


Address = tuple[Segment, ...]


def shown(address: Address) -> str:
    return " > ".join(shortened(one.name) for one in address if one.name) or WHOLE_FILE


def shortened(text: str, most: int = _LONGEST_NAME) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
