"""Made-up files to merge. Each function gives a path and its base, ours and theirs."""

import json
import random
import uuid
from datetime import UTC, datetime, timedelta

_WORDS = [
    start + end
    for start in ("ex", "re", "pre", "in", "de", "con", "sub", "trans")
    for end in (
        "port",
        "duce",
        "form",
        "scribe",
        "tract",
        "fer",
        "mit",
        "pose",
        "vert",
        "ject",
        "tain",
        "sist",
    )
]

_STATE = """\
---
milestone: v1.1
status: executing
last_updated: "2026-03-02T{hour}:00:00.000Z"
progress:
  total_plans: 100000
  completed_plans: {done}
---

# Project State

## Current Position

Phase: 4 of 9 (Exports)
Status: Executing plan {hour}
Last activity: 2026-03-02

## Performance Metrics

| Plan | Duration |
|------|----------|
{rows}
## Decisions

{decisions}
## Session Continuity

Last session: 2026-03-02T{hour}:00:00.000Z
Stopped at: Completed plan {hour}
"""


def state(size):
    """A tenth of the decisions are reworded, half on each side. Both sides also finish a plan."""
    chance = random.Random(size)
    count = (size - len(_STATE)) // 99
    decisions = [f"- [Phase {n % 9 + 1:02}]: {' '.join(chance.choices(_WORDS, k=10))}" for n in range(count)]
    rows = [f"| Phase 03 P{n:02} | {n % 50}min |" for n in range(count // 3)]

    def version(side):
        own = [f"{line} on review" if side and n % 20 == side else line for n, line in enumerate(decisions)]
        new_row, new_decision = f"| Phase 04 P{side:02} | 5min |", f"- [Phase 04]: Side {side} decided this"
        return _STATE.format(
            hour=10 + side,
            done=len(rows) + bool(side),
            rows=_lines(rows + [new_row] * bool(side)),
            decisions=_lines(own + [new_decision] * bool(side)),
        )

    return ".planning/STATE.md", *map(version, range(3))


def planning(files):
    """So many older files of 4 KB, and a roadmap of nine phases with their plans and summaries.

    A third of those are phases that were left in place, a third are archived, and a third are quick tasks.
    """
    texts, roadmap = {}, ["# Roadmap\n", "## Milestone v1.1"]
    for phase in range(1, 10):
        roadmap.append(f"\n### Phase {phase}: {_WORDS[phase]}\n\n**Plans:** {2 * (phase < 4)}/2 plans\n")
        for plan in (f"{phase:02}-01", f"{phase:02}-02"):
            roadmap.append(f"- [{' x'[phase < 4]}] {plan}-PLAN.md")
            for kind in ("PLAN", "SUMMARY")[: 1 + (phase < 4)]:
                texts[f".planning/phases/{phase:02}-{_WORDS[phase]}/{plan}-{kind}.md"] = _document(plan)
    for number in range(files):
        turn, place = divmod(number, 3)
        kind, phase, task = ("PLAN", "SUMMARY")[turn % 2], turn // 20 + 10, turn // 2 + 1
        in_phase = f"{phase}-part/{phase}-{turn % 20 // 2 + 1:02}"
        start = (f"phases/{in_phase}", f"milestones/v1.0-phases/{in_phase}", f"quick/{task}-fix/{task}")[
            place
        ]
        texts[f".planning/{start}-{kind}.md"] = _document(number)
    return texts | {".planning/ROADMAP.md": _lines(roadmap)}


def sentence(seed):
    return " ".join(random.Random(seed).choices(_WORDS, k=10))


def _document(name):
    return f"---\nplan: {name}\n---\n\n# Work\n\n" + _lines(f"- {sentence(f'{name}.{n}')}" for n in range(48))


def issue():
    """Each side changes a field and the stamp, so the merge is also logged."""
    base = {
        "id": "7c1e",
        "title": "Export as CSV",
        "description": "One file for each year.\n" * 20,
        "state": "ready",
        "priority": "normal",
        "assignee": None,
        "dependencies": ["a1", "a2"],
        "gates_required": ["tests"],
        "gates_status": {},
        "labels": ["type:task", "review"],
        "created_at": "2026-02-17T09:00:00.000000001Z",
        "updated_at": "2026-02-17T10:00:00.000000001Z",
    }
    ours = base | {"priority": "high", "updated_at": "2026-02-17T11:00:00.000000001Z"}
    theirs = base | {"state": "in_progress", "updated_at": "2026-02-17T12:00:00.000000001Z"}
    return ".jit/issues/7c1e.json", *(json.dumps(version, indent=2) for version in (base, ours, theirs))


def events(size, appended=50):
    """Each side appends some records, and their times interleave."""
    chance, count = random.Random(size), size // 172

    def event(second):
        id_, issue_id = (str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(2))
        time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=second)
        record = {
            "type": "issue_state_changed",
            "id": id_,
            "issue_id": issue_id,
            "timestamp": time.isoformat(),
        }
        return json.dumps(record, separators=(",", ":"))

    base = _lines(map(event, range(count)))
    sides = (_lines(map(event, range(count + side, count + 2 * appended, 2))) for side in range(2))
    return ".jit/events.jsonl", base, *(base + side for side in sides)


# For each format, these are the most entries and characters that it may have, and the form of an entry.
AT_THE_LIMIT = {
    "md": (99_000, 99_000, 8_000_000, "- {n} {words}\n"),
    "yaml": (79_000, 59_900, 8_000_000, "k{n}: {words}\n"),
    "json": (149_000, 99_900, 16_000_000, '"{n}": "{words}",'),
    "jsonl": (149_000, 59_900, 24_000_000, '{{"id": {n}, "note": "{words}"}}\n'),
}
# These signs make Python take one, two or four bytes for each character.
SIGNS = {"ASCII": "x", "dashes": "—", "emoji, most entries": "🚀", "emoji, most characters": "🚀"}


def at_the_limit(extension, kind):
    """Each side rewords a twentieth of the entries."""
    (count, with_emoji, characters, form), sign = AT_THE_LIMIT[extension], SIGNS[kind]
    count = with_emoji if kind.endswith("characters") else count
    characters //= 2 if kind.endswith("entries") else 1
    room = characters // count - len(form.format(n=count, words=""))

    def entry(n, side):
        words = [sign] + ["revised"] * (n % 20 == side > 0) + random.Random(n).choices(_WORDS, k=80)
        return form.format(n=n, words=" ".join(words)[:room])

    def version(side):
        text = "".join(entry(n, side) for n in range(count))
        return f"{{{text[:-1]}}}" if extension == "json" else text

    return f".planning/NOTES.{extension}", *map(version, range(3))


def oversized():
    path, base, ours, theirs = events(1_000_000)
    return path, base, ours, theirs * 40


def _lines(lines):
    return "".join(f"{line}\n" for line in lines)
