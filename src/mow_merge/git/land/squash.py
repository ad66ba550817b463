"""A rebase drops merge commits, and with them whatever was settled in them. Those are squashed first."""

from __future__ import annotations

from typing import NamedTuple

from mow_merge.config import Policy
from mow_merge.core.model.three import Three
from mow_merge.core.text.patterns import regex
from mow_merge.git.ask.committed import entries, states_of
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.index import index_entry
from mow_merge.git.ask.merge_tree import GitMerge, OldGit, replayed_merge
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError, as_lines
from mow_merge.git.ask.trees import message_of, recommitted, tree_with, tree_with_records
from mow_merge.git.merge.criss_cross import JoinedBases, joined_bases
from mow_merge.git.resolve.settlement import ANSWERS_MESSAGE

_LANDED = "Landed already\n"
_BY_GIT = regex(r"Merge (?:(?:remote-tracking )?branch|tag|commit) '\S+'(?: of \S+)?(?: into \S+)?")


class StraightBranch(NamedTuple):
    tip: str
    landed: set[str]  # The target has the work of these commits.
    squashed: int  # This many commits became one.


class _Commit(NamedTuple):
    id: str
    parents: str
    author: str
    message: str
    trailers: str


def can_drop_merges(repository: Repository, base: str, tip: str) -> bool:
    """Whether each merge is just what git and the drivers make of its parents, and so settled nothing."""
    for line in repository.git("rev-list", "--merges", "--parents", tip, f"^{base}").splitlines():
        merge, ours, theirs, *others = line.split()
        try:
            again = replayed_merge(repository, ours, theirs)
        except (OldGit, GitError):
            return False
        if others or again.conflicted or again.tree != _tree(repository, merge):
            return False
    return True


def has_merges(repository: Repository, base: str, tip: str) -> bool:
    return bool(repository.git("rev-list", "--merges", "--max-count=1", tip, f"^{base}"))


def last_answer_commit(repository: Repository, commits: Three[str], landed: set[str]) -> str | None:
    """The last commit that put a merge right afterwards, in a file that the target has changed since.

    Replayed by themselves, the commits before it would clash with the target over what it put right.
    """
    base, onto, tip = commits
    options = ("--first-parent", "--fixed-strings", f"--grep={ANSWERS_MESSAGE}")
    found = _listed(repository, [tip, *(f"^{one}" for one in (onto, *landed))], *options).split()
    changed = differences(repository, base, onto).keys() if found else set[str]()
    return next((one for one in found if changed & differences(repository, f"{one}^", one).keys()), None)


def without_merges(
    repository: Repository, policy: Policy, commits: Three[str], replaced: set[str], through: str | None
) -> StraightBranch:
    """A copy of the branch in which all up to its last merge, or `through` a later commit, is one commit.

    What has landed stays apart.
    """
    base, onto, tip = commits
    # After merges in both directions, the target has more of the branch than one base shows.
    landed = replaced | set(repository.merge_bases(onto, tip)) - {base}
    if not (through or has_merges(repository, base, tip)):
        return StraightBranch(tip, landed, 0)
    start = _with_landed_work(repository, base, landed) if landed else None
    if start and not replaced and (joined := joined_bases(repository, policy, (onto, tip), onto)):
        start = _with_project_numbers(repository, policy, start, joined)
    copy, below = start or base, [f"^{one}" for one in (base, *(landed if start else ()))]
    squashed = []
    merge = _listed(repository, [tip, *below], "--merges", "--first-parent", "--max-count=1").strip()
    if through and _listed(repository, [through, *below, *[f"^{merge}"] * bool(merge)], "--max-count=1"):
        merge = through
    if merge:
        squashed, below = _commits(repository, merge, *below), [f"^{merge}"]
        # "Merge branch 'main'" says nothing that is still true afterwards.
        told = [
            one for one in squashed if " " not in one.parents or not _BY_GIT.fullmatch(one.message.strip())
        ]
        told = told or squashed
        message = _message(told, [one.author for one in squashed])
        copy = recommitted(repository, told[0].id, _tree(repository, merge), [copy], message)
    for commit in _listed(repository, [tip, *below], "--reverse").split():
        copy = recommitted(
            repository, commit, _tree(repository, commit), [copy], message_of(repository, commit)
        )
    left_out = repository.git("rev-list", start, f"^{base}").split() if start else ()
    return StraightBranch(copy, set(left_out), len(squashed))


def _with_landed_work(repository: Repository, base: str, landed: set[str]) -> str | None:
    """Merge the landed commits into the base. A clash keeps its markers, as in git's own virtual base."""
    merged = base
    for top in repository.newest(sorted(landed)):
        try:
            merge = replayed_merge(repository, top, merged)  # The sides are as in the branch's own merge.
        except OldGit:
            return None
        merged = recommitted(repository, top, _base_where_unmarked(repository, merge), [merged, top], _LANDED)
    return merged


def _with_project_numbers(repository: Repository, policy: Policy, start: str, joined: JoinedBases) -> str:
    """Copy `start` with the project merge's numbers. Git's merge of the bases may have two phases 4."""
    old = states_of(repository, policy).at(start)
    new = old.changed({path: joined.tree.texts.get(path) for path in joined.rearranged})
    tree = tree_with(repository, start, old, new._replace(modes={**old.modes, **joined.tree.modes}))
    return recommitted(repository, start, tree, repository.parents(start), _LANDED)


def _base_where_unmarked(repository: Repository, merge: GitMerge) -> str:
    """In a conflict without markers, as in a binary file, git keeps one side. Use the base instead."""
    found = entries(repository, merge.tree, merge.conflicted.__contains__)
    records = [
        f"{stages.base.mode} {stages.base.id}\t{path}" if stages.base else index_entry(repository, path, None)
        for path, stages in merge.conflicted.items()
        if path in found and found[path] in stages.sides
    ]
    return tree_with_records(repository, merge.tree, records)


def _listed(repository: Repository, revisions: list[str], *options: str) -> str:
    return repository.git("rev-list", *options, "--stdin", stdin=as_lines(revisions))


def _commits(repository: Repository, *revisions: str) -> list[_Commit]:
    fields = "%x00".join(("%H", "%P", "%an <%ae>", "%B", "%(trailers:only)"))
    options = ("--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8", f"--format={fields}")
    listed = iter(repository.records("log", *options, "--stdin", stdin=as_lines(revisions)))
    return list(map(_Commit, *[listed] * len(_Commit._fields)))


def _message(commits: list[_Commit], authors: list[str]) -> str:
    """Every message in full, then all their trailers, and one for each further author."""
    first, *others = (one.message.strip().removesuffix(one.trailers.strip()).strip() for one in commits)
    trailers = [line for one in commits for line in one.trailers.replace("\n ", " ").splitlines()]
    trailers += (f"Co-authored-by: {one}" for one in authors if one != commits[0].author)
    parts = (first, *(f"* {text}" for text in others), "\n".join(dict.fromkeys(trailers)))
    return "\n\n".join(filter(None, parts)) + "\n"


def _tree(repository: Repository, commit: str) -> str:
    return repository.object(f"{commit}^{{tree}}").id
