"""Three versions of a project on their way to a merge. Each step lines them up a little better."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.model.address import WHOLE_FILE
from mow_merge.core.model.report import Action, Decision, Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.files import Project
from mow_merge.core.text.markers import split_lines

Texts = Mapping[str, str]
NO_TEXTS: Texts = {}


class Renumbering(NamedTuple):
    """How to give something another number, in a path and in the text of the file at a path."""

    path: Callable[[str], str]
    text: Callable[[str, str], str]  # It must keep the number of lines.

    def of(self, texts: Texts, base: Texts | None = None) -> dict[str, str]:
        """The files renumbered. What they share with a base is older than the number, and stays."""
        base = base or {}
        return {
            path if path in base else self.path(path): self._new_lines(path, text, base.get(path))
            for path, text in texts.items()
        }

    def _new_lines(self, path: str, text: str, old: str | None) -> str:
        if text == old or "\0" in text:
            return text
        old_lines = {line.strip() for line in split_lines(old or "")}
        lines = zip(split_lines(text), split_lines(self.text(path, text)), strict=True)
        return "".join(line if line.strip() in old_lines else renumbered for line, renumbered in lines)


class Draft(NamedTuple):
    trees: Three[Texts]
    policy: Policy
    incoming: Side  # This side gives way when both took one number.
    ahead: Texts = NO_TEXTS  # This is where the incoming side will end, if a rebase has more to replay.
    notes: tuple[tuple[str, Decision], ...] = ()
    renumberings: tuple[Renumbering, ...] = ()  # These were made on the incoming side.
    disputes: tuple[tuple[str, str], ...] = ()  # A person must decide on each path, for this reason.

    def projects(self) -> Three[Project]:
        return self.trees.map(lambda texts: Project(texts, self.policy))

    def with_tree(self, version: Side | None, changes: Mapping[str, str | None]) -> Draft:
        """The draft with files changed or removed in one side or, for None, in the base."""
        old = self.trees.of(version) if version else self.trees.base
        new = {path: text for path, text in {**old, **changes}.items() if text is not None}
        return self._replace(trees=self.trees._replace(**{version or "base": new}))

    def noting(self, path: str, action: Action, reason: str, kept: str = "", lost: str = "") -> Draft:
        decision = Decision(WHOLE_FILE, Rule.THREE_WAY, action, reason, None, kept, lost, action)
        return self._replace(notes=(*self.notes, (path, decision)))

    def renumbered(self, renumbering: Renumbering, path: str, reason: str) -> Draft:
        """The draft with the incoming side's own files and lines renumbered, and a note at `path`."""
        old = self.trees.of(self.incoming)
        new = renumbering.of(old, self.trees.base)
        draft = self._replace(
            trees=self.trees._replace(**{self.incoming: new}), renumberings=(*self.renumberings, renumbering)
        )
        moved = ("\n".join(sorted(one.keys() - other.keys())) for one, other in ((new, old), (old, new)))
        return draft.noting(path, Action.RENUMBERED, reason, *moved)


Step = Callable[[Draft], Draft]


def versions_at(trees: Three[Texts], path: str) -> Three[str | None]:
    return trees.map(lambda tree: tree.get(path))
