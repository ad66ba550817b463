"""The files of a commit, read without a work tree."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence
from functools import cache

from mow_merge.config import Policy
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import state_patterns
from mow_merge.core.project.files import Project
from mow_merge.core.project.tree import LINK, PLAIN, SUBMODULE, Store, StoredTexts, Texts, Tree, with_changes
from mow_merge.core.text.names import matching
from mow_merge.git.ask.differences import Change, Entry, differences
from mow_merge.git.ask.repository import Repository


def entries(repository: Repository, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, Entry]:
    """The files and symlinks of a commit. An empty name stands for a commit that has none."""
    listing = _listing(repository, commit) if commit else {}
    found = ((path, *listing[path].split()) for path in filter(is_wanted, listing))
    return {path: Entry(mode, id_) for path, mode, kind, id_ in found if kind == "blob"}


def _listing(repository: Repository, commit: str, folder: str = "") -> dict[str, str]:
    within = ["--", f":(literal){folder}"] if folder else []
    records = repository.records("ls-tree", "-r", "--full-tree", commit, *within)
    return {path: about for about, _, path in (record.partition("\t") for record in records)}


def blob_ids(repository: Repository, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """Only regular files count, since a symlink has no text to merge."""
    found = entries(repository, commit, is_wanted)
    return {path: entry.id for path, entry in found.items() if is_regular(entry.mode)}


def before_and_after(raw_diff: str) -> Change:
    old_mode, new_mode, old, new, _ = raw_diff.strip().removeprefix(":").split()
    return Entry(old_mode, old) if int(old_mode) else None, Entry(new_mode, new) if int(new_mode) else None


class States:
    """The state of commits. They share most of their files, so only the first is listed in full.

    Each other is worked out from its differences to that one, and no text is read before it is needed.
    """

    def __init__(self, repository: Repository, patterns: Sequence[str], folder: str = "") -> None:
        self._repository, self._patterns, self._folder = repository, patterns, folder
        self._store = Store(repository.blobs)
        self._trees: dict[str, Tree] = {}

    def at(self, commit: str) -> Tree:
        """An empty name stands for a commit without files."""
        if not commit:
            return Tree({})
        (commit,) = self._repository.pinned(commit)
        if commit not in self._trees:
            self._trees[commit] = self._derived(commit) if self._trees else self._listed(commit)
        return self._trees[commit]

    def _listed(self, commit: str) -> Tree:
        found = _listing(self._repository, commit, self._folder)
        # Each is described as in "100644 blob ID". Slicing that is faster than splitting it.
        files = {path: found[path] for path in matching(self._patterns, found) if " blob " in found[path]}
        modes = {path: about[:6] for path, about in files.items() if not about.startswith(PLAIN)}
        return Tree(StoredTexts({path: about[12:] for path, about in files.items()}, self._store), modes)

    def _derived(self, commit: str) -> Tree:
        first, (texts, modes, _) = next(iter(self._trees.items()))
        assert isinstance(texts, StoredTexts)
        ids, modes = dict(texts.ids), dict(modes)
        changes = differences(self._repository, first, commit, self._folder)
        for path in matching(self._patterns, changes):
            ids.pop(path, None)
            modes.pop(path, None)
            if (new := changes[path][1]) and new.mode != SUBMODULE:
                ids[path] = new.id
                modes |= {} if new.mode == PLAIN else {path: new.mode}
        return Tree(StoredTexts({path: ids[path] for path in sorted(ids)}, self._store), modes)


@cache
def states_of(repository: Repository, policy: Policy) -> States:
    """A commit never changes, so all the steps of a command share what was read of it."""
    return States(repository, state_patterns(policy))


def covered_texts(state: Tree, policy: Policy) -> Texts:
    """The files that go to the driver, and that `check` reads. A symlink or an image is none of them."""
    others = state.texts.keys() - matching(policy.patterns, state.texts)
    return with_changes(_without_links(state), dict.fromkeys(others))


def _without_links(state: Tree) -> Texts:
    return state.changed({path: None for path, mode in state.modes.items() if mode == LINK}).texts


def projects_at(states: States, commits: Three[str], policy: Policy) -> Three[Project]:
    return commits.map(lambda commit: Project(_without_links(states.at(commit)), policy))


def projects_around(repository: Repository, commits: Three[str], policy: Policy, path: str) -> Three[Project]:
    """All that lies in a file's folder, in each of the commits."""
    return projects_at(States(repository, ["**"], posixpath.dirname(path)), commits, policy)


def committed_texts(repository: Repository, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    ids = blob_ids(repository, commit, is_wanted)
    texts = repository.blobs(ids.values())
    return {path: texts[id_] for path, id_ in ids.items()}


def is_regular(mode: str) -> bool:
    return mode.startswith("100")
