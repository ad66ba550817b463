"""Two tasks with one id. Their files have different names, so git sees no conflict."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mow_merge.config import policy_for
from mow_merge.core.policy.file_policy import Collision
from mow_merge.core.project.draft import Draft, Renumbering, Texts
from mow_merge.core.project.files import Finding, Project, Severity

_FILE = re.compile(
    r"(?P<board>(?:.*/)?\.?backlog/)(?P<archive>archive/)?(?:tasks|completed|drafts)/"
    r"(?P<prefix>[A-Za-z]+)-(?P<number>\d{1,9}(?:\.\d{1,9})*) - (?P<title>[^/]*)\.md"
)


class _Id(NamedTuple):
    board: str
    prefix: str
    number: tuple[int, ...]  # The subtask 7.01 is (7, 1).

    def __str__(self) -> str:
        return f"{self.prefix}-{'.'.join(map(str, self.number))}"


def doubled_ids(project: Project) -> Iterator[Finding]:
    for id_, paths in _tasks(project.texts).items():
        for path in paths[1:]:
            yield Finding(path, Severity.WARNING, "doubled", f"{id_} is also the id of {paths[0]}")


def renumber_colliding_tasks(draft: Draft) -> Draft:
    own_texts, target_texts = draft.trees.of(draft.incoming), draft.trees.of(draft.incoming.other)
    base, own, target = map(_tasks, (draft.trees.base, own_texts, target_texts))
    taken = {id_ for texts in (*draft.trees, draft.ahead) for id_ in _tasks(texts, with_archive=True)}
    landed = {_origin(paths[0], target_texts): id_ for id_, paths in target.items() if id_ not in base}
    moves: dict[_Id, _Id] = {}
    for old in sorted((own.keys() & target.keys()) - base.keys()):
        path, rival = own[old][0], target[old][0]
        # A subtask goes along with its parent. Two files at one path are left to the merge of that file.
        landed_as = landed.get(_origin(path, own_texts))
        if landed_as == old or path == rival or _moved_ancestor(old, moves):
            continue
        if policy_for(draft.policy, path).on_collision is Collision.CONFLICT:
            draft = draft._replace(disputes=(*draft.disputes, (path, f"{old} is also the id of {rival}")))
            continue
        is_landed = (
            landed_as
            and landed_as not in own
            and (landed_as.board, landed_as.prefix) == (old.board, old.prefix)
        )
        moves[old] = landed_as if landed_as and is_landed else _successor(old, taken)
        taken.add(moves[old])
    if not moves:
        return draft
    renumbering = _renumbering(moves)
    said = ", ".join(f"{old} became {new}" for old, new in moves.items())
    reason = f"both sides took one id, so in {draft.incoming} {said}"
    return draft.renumbered(renumbering, renumbering.path(own[min(moves)][0]), reason)


def _tasks(texts: Texts, *, with_archive: bool = False) -> dict[_Id, list[str]]:
    """Backlog.md gives an archived task's id out again, so that is no collision."""
    tasks = defaultdict(list)
    for found in filter(None, map(_FILE.fullmatch, sorted(texts))):
        if with_archive or not found["archive"]:
            number = tuple(map(int, found["number"].split(".")))
            tasks[_Id(found["board"], found["prefix"].lower(), number)].append(found[0])
    return dict(tasks)


def _origin(path: str, texts: Texts) -> tuple[str, ...]:
    """What shows two files to be one task, whatever their numbers."""
    lines = re.findall(r"(?m)^(?:title|created_date|parent_task_id):.*\S", texts[path])
    return path.rpartition("/")[2].partition(" - ")[2], *lines


def _moved_ancestor(id_: _Id, moves: dict[_Id, _Id]) -> _Id | None:
    lineage = (id_._replace(number=id_.number[:level]) for level in range(1, len(id_.number) + 1))
    return next((one for one in lineage if one in moves), None)


def _successor(old: _Id, taken: set[_Id]) -> _Id:
    level = len(old.number) - 1
    peers = (
        one
        for one in taken
        if one._replace(number=one.number[:level]) == old._replace(number=old.number[:level])
    )
    highest = max(one.number[level] for one in peers if len(one.number) > level)
    return old._replace(number=(*old.number[:level], highest + 1))


def _renumbering(moves: dict[_Id, _Id]) -> Renumbering:
    def in_text(path: str, text: str) -> str:
        board = max((old.board for old in moves if path.startswith(old.board)), key=len, default="")

        def replacement(found: re.Match[str]) -> str:
            levels = found[2].split(".")
            old = _moved_ancestor(_Id(board, found[1].lower(), tuple(map(int, levels))), moves)
            if old is None:
                return found[0]
            new = (
                str(digits).zfill(len(was)) for digits, was in zip(moves[old].number, levels, strict=False)
            )
            return f"{found[1]}-{'.'.join((*new, *levels[len(old.number) :]))}"

        # A branch such as task-7-export keeps its name.
        return re.sub(r"(?<![\w-])([A-Za-z]+)-(\d{1,9}(?:\.\d{1,9})*+)(?!-?\w)", replacement, text)

    def in_path(path: str) -> str:
        folder, _, name = path.rpartition("/")
        id_, dash, title = name.partition(" - ")
        return f"{folder}/{in_text(path, id_)}{dash}{title}" if _FILE.fullmatch(path) else path

    return Renumbering(in_path, in_text)
