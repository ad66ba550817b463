"""Generated documents and edits. Each record has a tag of its own, by which a test finds it again."""

import json
import re
from typing import NamedTuple

from hypothesis import strategies as st

# Few words, so that unrelated records often look alike.
_WORDS = st.lists(
    st.sampled_from(
        ["export", "queue", "font", "row", "tax", "retry", "cache", "größe", "請求", "**bold**", "`code`"]
    ),
    min_size=1,
    max_size=5,
)
_SHAPES = st.sampled_from(["bullet", "bullet", "row", "task", "text", "fence", "numbered"])
_SECTIONS = ["Decisions", "Blockers", "Metrics", "Notes", "Ideas"]


class Record(NamedTuple):
    tag: str
    shape: str
    words: str


class History(NamedTuple):
    """A version is a dict from section names to lists of records."""

    path: str
    base: dict
    sides: list[dict]

    def texts(self):
        write = _WRITERS[self.path.rpartition(".")[2]]
        return [write(version, hour) for hour, version in enumerate((self.base, *self.sides))]


def records(version):
    return {record.tag: record for section in version.values() for record in section}


def tags(text):
    return sorted(re.findall(r"\bk[a-d]\d+\b", text))


PATHS = [
    ".planning/STATE.md",
    ".planning/ROADMAP.md",
    ".planning/NOTES.md",
    "data.json",
    "events.jsonl",
    "data.yaml",
]


@st.composite
def histories(draw, sides=2, rewords=True):
    numbers = iter(range(1000))

    def record(author):
        return Record(f"k{author}{next(numbers)}", draw(_SHAPES), " ".join(draw(_WORDS)))

    def edit(version, author):
        name = draw(st.sampled_from(_SECTIONS))
        action = draw(st.sampled_from(["add", "add", "remove", "drop section", *["reword"] * rewords]))
        section = list(version.get(name, []))
        if action == "drop section":
            return {other: version[other] for other in version if other != name}
        place = draw(st.integers(0, len(section)))
        if action == "add" or place == len(section):
            section.insert(place, record(author))
        elif action == "remove":
            del section[place]
        else:
            section[place] = section[place]._replace(words=f"{section[place].words} by{author}")
        return {**version, name: section}

    base = {
        name: [record("a") for _ in range(draw(st.integers(0, 4)))]
        for name in _SECTIONS[: draw(st.integers(1, 4))]
    }
    versions = []
    for author in "bcd"[:sides]:
        versions.append(base)
        for _ in range(draw(st.integers(1, 4))):
            versions[-1] = edit(versions[-1], author)
    return History(draw(st.sampled_from(PATHS)), base, versions)


def _markdown(version, hour):
    text = f"# Project\n\nLast updated: 2026-03-02T{hour:02}:00:00Z\n"
    for name, section in version.items():
        text += f"\n## {name}\n"
        previous, count = None, 0
        for tag, shape, words in section:
            count = count + 1 if shape == previous else 1
            text += "\n" if count == 1 or shape in ("text", "fence") else ""
            text += "| Name | Note |\n|---|---|\n" if shape == "row" and count == 1 else ""
            line = f"{words} {tag}"
            text += {
                "bullet": f"- {line}\n",
                "numbered": f"{count}. {line}\n",
                "task": f"- [ ] {line}\n",
                "row": f"| {tag} | {words} |\n",
                "text": f"Some {line}.\n",
                "fence": f"```\n# {line}\n```\n",
            }[shape]
            previous = shape
    return text


def _json(version, hour):
    sections = {
        name: [{"id": tag, "note": words} for tag, _, words in section] for name, section in version.items()
    }
    return json.dumps(
        {"updated_at": f"2026-03-02T{hour:02}:00:00Z", **sections}, indent=2, ensure_ascii=False
    )


def _log(version, _hour):
    return (
        "".join(f"{json.dumps({'id': tag, 'note': words})}\n" for tag, _, words in records(version).values())
        or "{}\n"
    )


def _yaml(version, hour):
    """Each version has an indent of its own."""
    indent = " " * (2 * hour % 6)
    text = f"# Project\nupdated_at: 2026-03-02T{hour:02}:00:00Z\n"
    for name, section in version.items():
        text += f"\n{name}:{'' if section else ' []'}\n"
        for tag, shape, words in section:
            flow, block = f'{{id: {tag}, note: "{words}"}}', f"id: {tag}\n{indent}  note: '{words}' # why"
            text += f"{indent}- {flow if shape == 'row' else block}\n"
    return text


_WRITERS = {"yaml": _yaml, "md": _markdown, "json": _json, "jsonl": _log}
