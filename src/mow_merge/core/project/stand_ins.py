"""One side removed things and gave their numbers to others. The other versions still list the removed ones.

There they wait under made-up numbers, out of the way, until the merge of the list drops them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count

from mow_merge.core.formats import format_for
from mow_merge.core.merge import merge_file
from mow_merge.core.model.three import Side, or_empty
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.project.disputes import FileDispute, entries_naming
from mow_merge.core.project.draft import Draft, versions_at
from mow_merge.core.project.renumbering import Renumbering, stripped_lines
from mow_merge.core.project.revival import FIRST_STAND_IN, StandIn
from mow_merge.core.project.series import Label, Moves, Series, Things, children_along
from mow_merge.core.project.tree import Tree


def made_up(removed: Iterable[Label], text: str = "") -> Moves:
    """A label for each, with a number that the text lacks."""
    unused = (number for number in count(FIRST_STAND_IN) if str(number) not in text)
    return {old: Label(old.scope, (*old.number[:-1], (next(unused), ""))) for old in sorted(removed)}


class StandIns:
    def __init__(
        self, draft: Draft, series: Series, remover: Side, removed: Things, others: Iterable[Label]
    ) -> None:
        self._draft, self._series, self._remover = draft, series, remover
        self._base, self._other = draft.trees.base, draft.trees.of(remover.other)
        self._changed = [path for path, text in self._other.items() if text != self._base.get(path)]
        self._removed = removed
        self.lists = {items[0].path for items in removed.values()}
        self._labels = made_up(
            removed, "\n".join(one.get(path, "") for one in draft.trees for path in self.lists)
        )
        # The other side's children of a removed thing leave its number with it.
        self._children = dict(children_along(self._labels, others)) if series.is_nested else {}
        self.moves = {**self._labels, **self._children}

    def renumbering(self) -> Renumbering:
        whole = self._series.renumbering(self.moves, [self._base, self._other])
        return Renumbering(
            str,
            lambda path, text: whole.text(path, text) if path in self.lists else text,
            is_by_line=whole.is_by_line,
        )

    def in_old_lines(self, renumbering: Renumbering) -> Renumbering:
        """Rewrite only lines that the base has, or a commit's own line would keep a made-up number."""

        def text(path: str, old: str) -> str:
            if path not in self.lists:
                return old
            known = set(stripped_lines(self._base.get(path, "")))
            return renumbering.line_by_line(
                path, old, lambda line, new: new if line.strip() in known else line
            )

        return renumbering._replace(text=text)

    def each(self) -> Iterator[StandIn]:
        remaining = self._draft.trees.of(self._remover)
        for label, renumbering, _ in self._with_reasons():
            files = frozenset(
                one for one in self._other if renumbering.path(one) != one and one not in remaining
            )
            yield StandIn(self._series, self._removed[label][0].path, label, self._labels[label], files)

    def disputes(self, followed: Draft) -> list[FileDispute]:
        """The other side worked in a removed thing's files, or would keep it in a list or a record."""
        merged = {
            path: merge_file(or_empty(versions_at(followed.trees, path)), path, followed.policy).text
            for path in self.lists.intersection(self._changed)
        }
        author, projects = self._remover.other, self._draft.projects()
        return [
            FileDispute(
                path,
                reason,
                author=author,
                entries=entries_naming(renumbering, path, projects.of(author), projects.base),
            )
            for label, renumbering, reason in self._with_reasons()
            for path in self._changed
            if renumbering.path(path) != path
            or _digits(self._labels[label]) in merged.get(path, "")
            or (self._is_data(path) and self._has_new_record(renumbering, label, path))
        ]

    def warnings(self) -> list[tuple[str, str]]:
        """A mere mention, in prose or a commit's scope, must not keep the rest from following."""
        side, found = self._remover.other, []
        for label, renumbering, reason in self._with_reasons():
            naming = (
                one for one in self._changed if not self._is_data(one) and self._names(renumbering, one)
            )
            found += [(path, f"{reason}; {side} names it here") for path in naming]
            if renumbering.of_message(subjects := self._draft.history.subjects(side)) != subjects:
                found.append(
                    (self._removed[label][0].path, f"{reason}; a commit of {side} has it as a scope")
                )
        return found

    def _is_data(self, path: str) -> bool:
        return format_for(path, policy_for(self._draft.policy, path)).is_data

    def _has_new_record(self, renumbering: Renumbering, label: Label, path: str) -> bool:
        """Mentions are counted, since a line of data may stand in many records, or hold many."""
        old, new = (
            renumbering.text(path, text).count(number) - text.count(number)
            for text in (self._base.get(path, ""), self._other[path])
            for number in [_digits(self._labels[label])]
        )
        return new > old and path not in self.lists

    def _names(self, renumbering: Renumbering, path: str) -> bool:
        """Whether a new line names the thing, in a file that neither lists it nor belongs to it."""
        if path in self.lists or renumbering.path(path) != path:
            return False
        return renumbering.of(Tree({path: self._other[path]}), self._base).texts[path] != self._other[path]

    def _with_reasons(self) -> Iterator[tuple[Label, Renumbering, str]]:
        for label, stand_in in self._labels.items():
            reason = f"{self._remover} removed {self._series.name(label)}, and gave its number to another"
            yield label, self._series.renumbering({label: stand_in}, [self._base, self._other]), reason


def _digits(label: Label) -> str:
    return str(label.number[-1][0])
