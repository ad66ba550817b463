"""Ask markdown-it where the blocks are. The source is only ever sliced, never re-rendered."""

from typing import NamedTuple

from mow_merge.core.formats.markdown.block_parser import block_tokens
from mow_merge.core.formats.markdown.inline import field
from mow_merge.core.model.node import MAX_NESTING
from mow_merge.core.text.patterns import regex
from mow_merge.errors import Unmergeable

_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_LONE_TAG = regex(r"</?[A-Za-z][\w-]*>\s*")


class Blocks(NamedTuple):
    """Each maps a block's first line to the line after its last."""

    headings: dict[int, tuple[int, int]]  # Each also has its level.
    items: dict[int, int]
    # These are fences, indented code, HTML, lone tags, dividers and stray conflict markers.
    opaque: dict[int, int]


def find_blocks(lines: list[str], start: int) -> Blocks:
    blocks = Blocks({}, {}, {})
    markers = _stray_markers(lines)
    source = "".join(
        "\n" if number < start or number in markers else line for number, line in enumerate(lines)
    )
    for token in block_tokens(source):
        if token.level > 2 * MAX_NESTING:
            raise Unmergeable(f"is nested more than {MAX_NESTING} levels deep")
        if not token.map:
            continue
        first, end = token.map
        if token.type == "list_item_open":
            blocks.items.setdefault(first, end)
        elif token.type in ("fence", "code_block", "html_block", "hr"):
            blocks.opaque[first] = end
        elif token.type == "heading_open" and token.level == 0:
            if token.markup.startswith("#") or _is_underlined_title(lines[first:end]):
                blocks.headings[first] = end, int(token.tag[1])
            else:
                blocks.opaque[end - 1] = end
    # Prompts wrap their parts in tags. To the standard, one with an underscore, or below a list, is text.
    tags = {number for number, line in enumerate(lines) if number >= start and _LONE_TAG.fullmatch(line)}
    tags -= {number for first, end in blocks.opaque.items() if tags for number in range(first, end)}
    blocks.opaque.update((number, number + 1) for number in markers | tags)
    return blocks


def _stray_markers(lines: list[str]) -> set[int]:
    """Left in, a marker's `=======` would turn the text above it into a heading."""
    found, inside = set(), False
    for number, line in enumerate(lines):
        if line.startswith(_MARKERS) and (inside or line[0] == "<"):
            found.add(number)
            inside = line[0] != ">"
    return found


def _is_underlined_title(lines: list[str]) -> bool:
    """People who write `---` right below a field or a row mean a rule, whatever the standard says."""
    title, underline = lines[0], lines[-1].strip()
    is_record = title.lstrip().startswith(("|", "*", "_")) or field(title)
    return len(lines) == 2 and not (underline == "---" and is_record)
