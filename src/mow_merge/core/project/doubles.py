"""An id that is given twice, in any series: to two rows, headings, checkboxes, files or folders."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from mow_merge.core.model.ids import NUMBER, Id, Number
from mow_merge.core.model.node import Identity, Node
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.project.disputes import FileDispute
from mow_merge.core.project.draft import Draft
from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.text.likeness import words
from mow_merge.core.text.names import Names, plain
from mow_merge.core.text.patterns import regex

# This finds the id and the title of "0007-title.md" or "SEED-002-title". A date is no id.
_NAME = regex(
    rf"(?!(?:19|20)\d\d\b|2\d[01]\d[0-3]\d\b)"
    rf"(?:([A-Z][A-Z0-9]*|[a-z]+(?=[-_]0))[-_])?({NUMBER}(?:-\d+)*)[-_ ]+(?=\w)([^.]+).*"
)
# A word in capitals names a kind of document, of which one id has several: "01-CONTEXT.md", "01-UAT.md".
_KIND = regex(r"(?:^|-)[A-Z][A-Z-]{2,}$")
_LEADING_ID = regex(r"(?m)^[ \t]*(?:(#+|\||[-*+] \[.\])[^\w\n]*+([^\d\n|]{0,30}+\d[\w.-]*)|(?!\|))")
_ID_COLUMNS = Names(["#", "no", "number", "id", "* id"])


class _Name(NamedTuple):
    path: str
    id: Id
    title: list[str]
    digits: str


def doubled_ids(project: Project) -> Iterator[Finding]:
    for one, other in _rival_names(project.texts, _folders_above(project.changed), has_companions=True):
        folder, _, name = other.rpartition("/")
        yield Finding(folder, Severity.WARNING, "doubled", f"{name} has the number of {one}")
    for path in project.changed_files("*.md"):
        if _may_have_doubles(project.texts[path]) and (root := project.tree(path)):
            for (name, _), count in Counter(_ids_and_places(root, project.policy(path))).items():
                if count > 1:
                    yield Finding(path, Severity.WARNING, "doubled", f"{name} stands {count} times")


def dispute_doubled_names(draft: Draft) -> Draft:
    """Each side gave one id to a file of its own. Git sees two names, and so no conflict."""
    base, own, target = draft.trees.base, draft.trees.of(draft.incoming), draft.trees.of(draft.incoming.other)
    new = [tree.keys() - base.keys() for tree in (own, target)]
    folders = _folders_above(new[0]) & _folders_above(new[1])
    kept = (own.keys() & target.keys()).union(*new) if folders else set()
    pairs = list(_rival_names(kept, folders))
    known = {*_rival_names(own, folders), *_rival_names(target, folders)} if pairs else ()
    disputes: list[FileDispute] = []
    for pair in pairs:
        for one, other in () if pair in known else (pair, pair[::-1]):
            paths = [path for path in own if f"{path}/".startswith(f"{one}/") and path not in target]
            is_new = not any(f"{path}/".startswith((f"{one}/", f"{other}/")) for path in base)
            reason = f"{one} has the number of {other}"
            disputes += (FileDispute(path, reason, other) for path in paths if is_new)
    return draft._replace(disputes=(*disputes, *draft.disputes))


def _folders_above(paths: Iterable[str]) -> set[str]:
    """All the folders that these paths lie in, at any depth. The top one is empty."""
    found, latest = set[str](), set(paths)
    while latest := {path.rpartition("/")[0] for path in latest} - found:
        found |= latest
    return found


def _rival_names(
    paths: Iterable[str], folders: Container[str], *, has_companions: bool = False
) -> Iterator[tuple[str, str]]:
    """Two files or folders side by side, in one of these folders, that have one id and different titles.

    "0007-cents-notes.md" is a companion of "0007-cents.md", unless each side wrote one of them.
    """
    holders: dict[tuple[str, str, Number], list[_Name]] = defaultdict(list)
    files = set(paths)
    entries = [one for one in files | _folders_above(files) if one.rpartition("/")[0] in folders]
    for entry in sorted(entries):
        folder, _, name = entry.rpartition("/")
        found, owner = _NAME.fullmatch(name), _NAME.fullmatch(folder.rpartition("/")[2])
        if found and (title := _KIND.sub("", found[3])) and not title.isdigit():
            id_ = Id.of((found[1] or "").upper(), *found[2].split("-"))
            # The files in the folder "03-mail" all start with its number.
            if not (owner and Id.of("", owner[2].split("-")[0]).numbers[0] == id_.numbers[0]):
                holders[folder, id_.series, id_.numbers[0]].append(_Name(entry, id_, words(title), found[2]))
    for (folder, series, number), names in holders.items():
        # The 500 of "500-on-login.md" was not given out by counting: it has no zeros and no predecessor.
        if (
            re.match(r"[1-9]\d\d", names[0].digits)
            and (folder, series, ((number[0][0] - 1, ""),)) not in holders
        ):
            continue
        for one, other in combinations(names, 2):
            if one.path in files and other.path in files:
                is_companion = has_companions and all(map(str.__eq__, one.title, other.title))
                is_double = one.id == other.id and one.title != other.title and not is_companion
            else:
                # Beside "03-mail", the 10 of "03-10-bug-fixes" is a part of the title.
                is_double = files.isdisjoint((one.path, other.path)) and (
                    one.id == other.id or len(one.id.numbers) != len(other.id.numbers)
                )
            yield from [(one.path, other.path)] * is_double


def _may_have_doubles(text: str) -> bool:
    """Parsing thousands of files would take seconds, so a glance at their lines comes first."""
    if re.search(r"(?i)\| *id *\|", text):
        return True
    seen, table = set(), 0
    for mark, id_ in _LEADING_ID.findall(text):
        table += not mark
        key = (table if mark == "|" else mark[:1], re.sub(r"(?<!\d)0+|\W+$", "", id_.lower()))
        if mark and key in seen:
            return True
        seen.add(key)
    return False


def _ids_and_places(root: Node, policy: FilePolicy) -> Iterator[tuple[str, Hashable]]:
    """Each thing that has an id of its own, and the place within which that must be unique."""
    for section in root.children:
        if section.id and section.text and section.id.series not in policy.reference_keys:
            yield f"the heading of {section.id}", section.lead
        for node in (node for child in section.children for node in child.walk() if node.id):
            if node.tick is not None:
                yield f"the box of {node.id}", (section, node.place)
            elif node.columns and node.kind.is_entry and _is_own_row(node, policy):
                cells = zip(node.columns, node.value.split("|"), strict=False)
                # A later era may use a number again.
                yield (
                    f"the row of {node.id}",
                    (node.lead, *(one for name, one in cells if name in policy.era_fields)),
                )


def _is_own_row(row: Node, policy: FilePolicy) -> bool:
    """Other rows only refer to their id, as when a requirement has a row for each of its tests."""
    columns = row.columns or ()
    is_tracked = policy.progress and any(plain(name) in policy.status_keys for name in columns)
    return (
        columns[0] in _ID_COLUMNS
        or "id" in map(plain, columns)
        or (is_tracked and row.identity is Identity.ID)
    )
