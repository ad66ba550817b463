"""Numbered entries that both sides added under one number: quick tasks, decisions and ledger entries."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from mow_merge.api import merge
from mow_merge.core.model.node import Node
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.file_policy import Collision
from mow_merge.core.project.draft import Draft, Renumbering
from mow_merge.core.project.files import Project
from mow_merge.core.text.likeness import words
from mow_merge.core.text.markers import split_lines
from mow_merge.profiles.gsd.numbers import is_own
from mow_merge.profiles.gsd.renumbering import are_alike, folders_of
from mow_merge.profiles.lines import is_row

_LEDGER = "WINDOWS.md"
_LEDGER_BLOCK = re.compile(r"(?ms)^`{3,}json\r?\n(.*?)^`{3,}")
_QUICK = "quick task"


class _Numbered(NamedTuple):
    path: str  # This is the document that lists it.
    kind: str
    number: int
    title: str
    node: Node | None = None  # A folder has none.


def renumber_colliding_entries(draft: Draft) -> Draft:
    for folder in folders_of(draft):
        found: dict[tuple[str, str], Three[list[_Numbered]]] = defaultdict(lambda: Three([], [], []))
        for version, project in enumerate(draft.projects()):
            for one in _entries(project, folder):
                found[one.path, one.kind][version].append(one)
        for (path, kind), series in found.items():
            moves = _moves(series, draft.incoming, is_exact=path.endswith(_LEDGER))
            if moves and Project({}, draft.policy).policy(path).on_collision is Collision.RENUMBER:
                said = ", ".join(f"{old} became {new}" for old, new in moves.items())
                reason = f"both sides took one number, so in {draft.incoming} {kind} {said}"
                draft = draft.renumbered(_renumbering(folder, series.of(draft.incoming), moves), path, reason)
        draft = _with_one_ledger(draft, f"{folder}/{_LEDGER}")
    return draft


def _entries(project: Project, folder: str) -> Iterator[_Numbered]:
    pattern = re.compile(rf"{re.escape(folder)}/quick/(\d{{1,4}})-([^/]+)/")
    for found in filter(None, map(pattern.match, project.texts)):
        yield _Numbered(f"{folder}/STATE.md", _QUICK, int(found[1]), found[2])
    for path in (
        f"{folder}/{name}" for name in ("STATE.md", "PROJECT.md", "DECISIONS.md", "BACKLOG.md", _LEDGER)
    ):
        root = project.tree(path)
        for section in root.children if root else ():
            for node in (section, *section.children):
                if node.id and (kind := _kind(path, section, node, project)) and len(node.id.numbers[0]) == 1:
                    yield _Numbered(path, kind, node.id.numbers[0][0][0], _title(path, node), node)


def _kind(path: str, section: Node, node: Node, project: Project) -> str | None:
    assert node.id
    if node.id.series in project.policy(path).reference_keys or node.id.numbers[0][0][0] > 9999:
        return None
    if path.endswith(_LEDGER):
        return "entry"
    about = words(f"{path.rpartition('/')[2]} {section.name} {section.lead.name if section.lead else ''}")
    if "quick" in about and is_row(node):
        return _QUICK
    noun = "decision" if {"decision", "decisions"} & set(about) else "item" if "backlog" in about else None
    return noun and f"{noun} {node.id.series.upper()}".strip()


def _title(path: str, node: Node) -> str:
    cells = node.value.split("|")
    if path.endswith(_LEDGER):
        # An entry stays the same when it is fixed or waived.
        return "|".join(
            cell
            for cell, name in zip(cells, node.columns or (), strict=False)
            if name in ("file", "description")
        )
    return cells[1] if is_row(node) and cells[1:] else node.title


def _moves(series: Three[list[_Numbered]], incoming: Side, *, is_exact: bool) -> dict[int, int]:
    def new_titles(side: Side) -> dict[int, set[str]]:
        old, titles = {one.number for one in series.base}, defaultdict(set)
        for one in (one for one in series.of(side) if one.number not in old):
            titles[one.number].add(one.title)
        return titles

    own, target = new_titles(incoming), new_titles(incoming.other)
    is_same: Callable[[set[str], set[str]], bool] = (
        (lambda one, other: one == other) if is_exact else are_alike
    )
    colliding = sorted(
        number for number in own.keys() & target.keys() if not is_same(own[number], target[number])
    )
    highest = max(one.number for version in series for one in version)
    return {old: highest + 1 + index for index, old in enumerate(colliding)}


def _renumbering(folder: str, entries: list[_Numbered], moves: Mapping[int, int]) -> Renumbering:
    first = entries[0]
    own = [one for one in entries if one.number in moves]
    folders = {one.title for one in own if one.node is None}
    rows = {one.node.text.strip() for one in own if one.node and is_row(one.node) and one.node.name.isdigit()}
    if first.kind == _QUICK:
        names = "|".join([*map(re.escape, folders), r"[A-Z]{3,}[\w-]*\.md"] if folders else ["(?!)"])
        named = r"(?i:(?<=quick[ -])|(?<=quick[ -]task[ -])|(?<=quick task #))\d+\b"
        pattern = rf"{named}|(?<![\w.-])\d+(?=-(?:{names}))"
    elif first.path.endswith(_LEDGER):
        pattern = r'(?<="id": )\d+'
    else:
        prefix = re.escape(first.kind.partition(" ")[2])
        pattern = (
            rf"(?i:(?<=\b{prefix}-)|(?<=\b{prefix} )|(?<=\b{prefix}))\d+\b" if prefix.isalpha() else "(?!)"
        )

    def moved(found: re.Match[str]) -> str:
        return str(moves.get(int(found[0]), found[0])).zfill(len(found[0]))

    def is_within(path: str) -> bool:
        """A phase numbers its own decisions and files, so its folder is left alone."""
        is_near = path.startswith(f"{folder}/quick/") and first.kind == _QUICK
        return path == first.path or (
            is_own(folder, path)
            and not first.path.endswith(_LEDGER)
            and (is_near or "/" not in path.removeprefix(f"{folder}/"))
        )

    def text(path: str, old: str) -> str:
        if not is_within(path):
            return old
        lines = ((line, re.sub(pattern, moved, line)) for line in split_lines(old))
        return "".join(
            re.sub(r"\d+", moved, new, count=1) if line.strip() in rows else new for line, new in lines
        )

    def path(old: str) -> str:
        found = re.match(rf"{re.escape(folder)}/quick/(\d+)-([^/]+)/", old)
        if not (found and found[2] in folders and int(found[1]) in moves):
            return old
        return folder + re.sub(rf"(?<=/){found[1]}(?=-)", moved, old.removeprefix(folder))

    return Renumbering(path, text)


def _with_one_ledger(draft: Draft, path: str) -> Draft:
    """The ledger repeats its table as JSON in a code block.

    That is merged as JSON, and given to both sides.
    """
    texts = draft.trees.map(lambda tree: tree.get(path, ""))
    blocks = texts.map(_LEDGER_BLOCK.search)
    if not (blocks.ours and blocks.theirs) or texts.prevailing():
        return draft
    merged = merge(*blocks.map(lambda block: block[1] if block else ""), "ledger.json", draft.policy)
    for side in Side if merged.is_clean else ():
        draft = draft.with_tree(
            side,
            {
                path: _LEDGER_BLOCK.sub(
                    lambda block: block[0].replace(block[1], merged.text), texts.of(side), count=1
                )
            },
        )
    return draft
