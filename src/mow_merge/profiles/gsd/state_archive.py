"""STATE-ARCHIVE.md, in the form that GSD's `state prune` writes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mow_merge.core.model.address import shortened
from mow_merge.core.model.node import Node, mapped
from mow_merge.core.model.report import Action
from mow_merge.core.model.statements import Contradiction
from mow_merge.core.project.draft import Draft, versions_at
from mow_merge.core.project.files import Project
from mow_merge.core.text.saved_form import SavedForm, opened

ARCHIVE = "STATE-ARCHIVE.md"

_OPENING = (
    "# STATE Archive\n\nPruned entries from STATE.md. Recoverable but no longer loaded into agent context.\n"
)


class Archived(NamedTuple):
    section: str
    phase: int  # An inserted phase, such as 2.1, is filed with phase 2.
    text: str


def with_entries(project: Project, folder: str, entries: Sequence[Archived], today: str, current: int) -> str:
    """Each phase has one batch, so two branches that archive an entry put it in the same place."""
    path = f"{folder}/{ARCHIVE}"
    old = project.texts.get(path, "")
    text = opened(old).rstrip("\n") + "\n" if opened(old).strip() else _OPENING
    for entry in entries:
        batch = rf"(?m)^## Pruned \S+ \(phases 1-{entry.phase},.*\n(?:(?!##? ).*\n)*"
        if not re.search(batch, text):
            recent = max(current - entry.phase, 0)
            text += f"\n## Pruned {today} (phases 1-{entry.phase}, kept recent {recent})\n"
        found = list(re.finditer(batch, text))[-1]
        text = text[: found.start()] + _with_entry(found[0], entry) + text[found.end() :]
    return (
        SavedForm.of(old or project.texts[f"{folder}/STATE.md"])._replace(has_final_newline=True).around(text)
    )


def _with_entry(batch: str, entry: Archived) -> str:
    section = re.search(rf"(?m)^### {re.escape(entry.section)}\n(?:(?!### ).*\n)*", batch)
    end = len(batch[: section.end() if section else None].rstrip("\n")) + 1
    heading = "" if section else f"\n### {entry.section}\n\n"
    return f"{batch[:end]}{heading}{entry.text}\n{batch[end:]}"


def archived_twice(root: Node) -> Iterator[Contradiction]:
    holders: dict[int, list[Node]] = defaultdict(list)
    for node in _entries(root):
        holders[node.digest].append(node)
    for digest, nodes in holders.items():
        problem = f'"{shortened(nodes[0].value)}" would be archived twice; `mow-merge resolve` settles this'
        yield from (Contradiction((digest, more), tuple(nodes), problem) for more in range(1, len(nodes)))


def archive_once(draft: Draft) -> Draft:
    """GSD's own batches span several phases, so two sides may have filed one entry in different batches."""
    for path in draft.projects().of(draft.incoming).matching(ARCHIVE):
        if not versions_at(draft.trees, path).prevailing():
            draft = _without_repeats(draft, path)
    return draft


def _without_repeats(draft: Draft, path: str) -> Draft:
    projects, side = draft.projects(), draft.incoming
    roots = projects.map(lambda project: project.tree(path))
    own, other = roots.of(side), roots.of(side.other)
    if own is None or other is None:
        return draft
    old = {node.digest for node in _entries(roots.base)} if roots.base else set()
    shared = {node.digest for node in _entries(other)} - old
    # What both sides filed in the same place is united by the merge itself.
    shared -= {digest for digest, _ in _filings(own) & _filings(other)}
    repeats = {node for node in _entries(own) if node.digest in shared}
    if not repeats:
        return draft
    # A heading goes too if all beneath it goes. The walk is backwards, so that a batch follows its parts.
    for section in reversed(own.children):
        beneath = [
            *section.children,
            *(one for one in own.children if one.lead and one.lead.text == section.text),
        ]
        if beneath and section.depth > 1 and repeats.issuperset(beneath):
            repeats.add(section)
    text = projects.of(side).written(path, mapped(own, lambda node: [] if node in repeats else None))
    reason = "both sides archived the same entries, which are kept once"
    return draft.with_tree(side, {path: text}).noting(path, Action.MOVED, reason)


def _filings(root: Node) -> set[tuple[int, object]]:
    return {(node.digest, (one.place, one.key)) for one in root.children for node in one.children}


def _entries(root: Node) -> Iterator[Node]:
    return (node for section in root.children for node in section.children if node.kind.is_entry)
