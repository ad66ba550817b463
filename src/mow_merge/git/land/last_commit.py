"""A landing's last commit tells every clone which commits the landing replaced."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from mow_merge.core.text.patterns import regex
from mow_merge.errors import MowMergeError
from mow_merge.files import write_atomically
from mow_merge.git.ask.children import run_to_its_end
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.trees import signs_commits, without_hooks
from mow_merge.git.store.successors import named_in, naming, predecessors

_SIGNATURE = regex(r"\ngpgsig.*(?:\n .*)*")
_AS_IT_IS = ("--only", "--no-edit", "--allow-empty", "--allow-empty-message", "--cleanup=verbatim")


def name_replaced_commits(repository: Repository, target: str) -> None:
    """The branch's tip is rewritten only if it stands for commits that no header names yet."""
    head = repository.head()
    replaced = predecessors(repository, repository.git("rev-list", head, f"^{target}").split())
    named = named_in(repository, head, f"^{target}")
    if replaced - named.keys():
        _rewrite(repository, head, {*replaced, *named, head})
    elif head in named.values() and signs_commits(repository) and not _is_signed(repository, head):
        _sign_head(repository)  # An earlier landing was killed before it could.


def _rewrite(repository: Repository, head: str, replaced: Collection[str]) -> None:
    headers, _, message = repository.object(head).text.partition("\n\n")
    text = f"{naming(_SIGNATURE.sub('', headers), replaced)}\n\n{message}"
    copy = repository.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=text).strip()
    _move_head(repository, head, copy)
    try:
        if signs_commits(repository) or _is_signed(repository, head):
            _sign_head(repository)
    except MowMergeError:
        _move_head(repository, copy, head)
        raise
    _report_rewrite(repository, head, repository.head())


def _report_rewrite(repository: Repository, old: str, new: str) -> None:
    """As after `git commit --amend`, notes follow and a hook may run. Git before 2.40 cannot run that."""
    repository.git("notes", "copy", "--for-rewrite=amend", stdin=f"{old} {new}\n")
    pairs = Path(repository.worktree_dir, "mow-merge-rewritten")
    write_atomically(pairs, f"{old} {new}\n")
    run_to_its_end(
        repository, "hook", "run", "--ignore-missing", f"--to-stdin={pairs}", "post-rewrite", "--", "amend"
    )
    pairs.unlink()


def _move_head(repository: Repository, old: str, new: str) -> None:
    repository.git("update-ref", "-m", "mow-merge land", "HEAD", new, old)


def _is_signed(repository: Repository, commit: str) -> bool:
    return bool(_SIGNATURE.search(repository.object(commit).text.partition("\n\n")[0]))


def _sign_head(repository: Repository) -> None:
    """Of git's commands, only an amendment signs a commit and keeps a header that git does not know."""
    amend = ("commit", "--quiet", "--amend", "--gpg-sign", *_AS_IT_IS)
    if complaint := run_to_its_end(repository, *without_hooks(repository), *amend):
        raise MowMergeError(f"the last commit could not be signed: {complaint}")
