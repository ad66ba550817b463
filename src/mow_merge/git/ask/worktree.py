"""The state files in a worktree and its index."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterable, Sequence

from mow_merge.config import Policy
from mow_merge.core.policy.project_policy import is_state
from mow_merge.core.project.tree import LINK, PLAIN, Texts, Tree
from mow_merge.core.text.patterns import regex
from mow_merge.files import read_text
from mow_merge.git.ask.committed import covered_texts, is_regular, states_of
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import ANY_LINE_ENDS, as_records
from mow_merge.git.ask.spelling import Spelling

_STATE_FOLDER = regex(r"(?:.*?/)??\.(?:planning|jit)(?=/)")


def state_texts(repository: Repository, policy: Policy) -> dict[str, str]:
    """With the ignored files of a tracked state folder, since GSD counts those too.

    What a sparse checkout leaves out is read from the index, so that it does not count as missing.
    """
    from pathlib import Path  # It is slow to import, and the hooks read commits instead.

    root = Path(repository.root)
    records = repository.records("ls-files", "-t", "--cached", "--others", "--exclude-standard")
    spelling = Spelling(repository.root, (record[2:] for record in records if record[0] != "?"))
    paths = {spelling.of(record[2:]) for record in records}
    for folder in {found[0] for path in paths if (found := _STATE_FOLDER.match(path))}:
        paths.update(spelling.of(file.relative_to(root).as_posix()) for file in (root / folder).rglob("*"))
    files = {path: root / path for path in sorted(filter(policy.covers, paths))}
    texts = {
        path: read_text(file) for path, file in files.items() if file.is_file() and not file.is_symlink()
    }
    left_out = {record[2:] for record in records if record[0] == "S"} & files.keys() - texts.keys()
    return texts | indexed_texts(repository, left_out)


def committed_state(repository: Repository, policy: Policy, commit: str = "HEAD") -> Texts:
    is_unborn = commit == "HEAD" and not repository.commit_of(commit)
    return covered_texts(states_of(repository, policy).at("" if is_unborn else commit), policy)


def ignored_state(repository: Repository, policy: Policy, beside: Collection[str]) -> dict[str, str]:
    """The ignored files in the state folders of these paths. GSD counts them like any other."""
    parents = {f"{path.rpartition('/')[0]}/" for path in beside}
    folders = sorted({found[0] for parent in parents if (found := _STATE_FOLDER.match(parent))})
    options = ("--others", "--ignored", "--exclude-standard", "--", *map(literal, folders))
    paths = list(filter(policy.covers, repository.records("ls-files", *options) if folders else ()))
    paths = list(map(Spelling(repository.root, beside).of, paths)) if paths else []
    files = {path: os.path.join(repository.root, path) for path in paths}
    return {
        path: read_text(file)
        for path, file in files.items()
        if os.path.isfile(file) and not os.path.islink(file)
    }


def stored_state(repository: Repository, policy: Policy) -> Tree:
    """The worktree's state files, as git would store them."""
    changed = (path for path in changed_paths(repository) if is_state(policy, path))
    return (
        states_of(repository, policy)
        .at("HEAD")
        .changed({path: as_stored(repository, path) for path in changed})
    )


def staged_texts(repository: Repository, policy: Policy) -> dict[str, str]:
    paths = repository.records("diff", "--cached", "--name-only", "--no-renames", "--diff-filter=AM")
    return indexed_texts(repository, set(filter(policy.covers, paths)))


def _indexed_ids(repository: Repository) -> dict[str, str]:
    """The blob of each regular file in the index that is not in conflict."""
    records = (record.partition("\t") for record in repository.records("ls-files", "--stage"))
    return {path: about.split()[1] for about, _, path in records if is_regular(about) and about.endswith("0")}


def indexed_texts(repository: Repository, paths: set[str]) -> dict[str, str]:
    ids = {path: id_ for path, id_ in _indexed_ids(repository).items() if path in paths} if paths else {}
    texts = repository.blobs(ids.values()) if ids else {}
    return {path: texts[id_] for path, id_ in ids.items()}


def changed_paths(repository: Repository) -> dict[str, str]:
    """Each path that differs from HEAD, with git's two status letters: the index's, then the worktree's."""
    status = repository.git(
        "--no-optional-locks", "status", "-z", "--porcelain", "--no-renames", "--untracked-files=all"
    )
    changes = {record[3:]: record[:2] for record in status.split("\0")[:-1]}
    if "??" not in changes.values():
        return changes
    # Git names an untracked file as it is spelled on disk.
    spelling = Spelling(repository.root, repository.records("ls-files"))
    return {spelling.of(path) if letters == "??" else path: letters for path, letters in changes.items()}


def tracked(repository: Repository, paths: Sequence[str]) -> list[str]:
    """The files at or below these paths. They are picked out here, since a command line has a limit."""
    listed = (
        repository.records("ls-files", "--", literal(posixpath.commonpath(paths) or ".")) if paths else []
    )
    files, folders = set(paths), tuple(f"{path}/" for path in paths)
    return [one for one in listed if one in files or one.startswith(folders)]


def hidden_from_status(repository: Repository) -> set[str]:
    """The files whose edits `git status` is told not to see, by skip-worktree or assume-unchanged."""
    return {one[2:] for one in repository.records("ls-files", "-v") if one[0] == "S" or one[0].islower()}


def attribute(repository: Repository, name: str, paths: Iterable[str]) -> dict[str, str]:
    fields = repository.records("check-attr", "--stdin", name, stdin=as_records(paths))
    return dict(zip(fields[::3], fields[2::3], strict=True))


def checked_out(repository: Repository, path: str, text: str, mode: str = PLAIN) -> str:
    """A blob's text as git would write it to the worktree, with its line ends and filters."""
    if mode == LINK:
        return text
    return repository.git("cat-file", "--filters", f"--path={path}", repository.store(text))


def as_stored(repository: Repository, path: str) -> str | None:
    """A file's text as git would store it, or None if there is no such file."""
    if not os.path.isfile(os.path.join(repository.root, path)):
        return None
    return repository.blob(repository.git(*ANY_LINE_ENDS, "hash-object", "-w", "--", path).strip())


def literal(path: str) -> str:
    return f":(literal){path}"


def changed_since(repository: Repository, name: str) -> list[str]:
    """The paths at which the index differs from a commit, if there is one of that name."""
    commit = repository.commit_of(name)
    return repository.records("diff-index", "--cached", "--name-only", commit, "--") if commit else []
