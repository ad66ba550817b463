"""Some questions are answered without starting git. The answers must be those that a new git would give."""

import random

import pytest

from mow_merge.git.ask.branches import current_branch
from mow_merge.git.ask.committed import before_and_after
from mow_merge.git.ask.differences import differences
from mow_merge.git.ask.objects import stop_reading
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.run import GitError
from mow_merge.git.store.merge_log import MergeLog
from support.repo import STATE

NAMES = ("a", "a.b", "a-b", "ü", "a b")


@pytest.fixture(autouse=True)
def _stops_reading(empty):
    yield
    stop_reading()


def random_tree(repo, rng, ids, depth=0):
    lines = []
    for name in rng.sample(NAMES, rng.randint(1, 4)):
        mode = rng.choice(["100644", "100644", "100755", "120000", "160000", *["040000"] * 4 * (depth < 2)])
        kind = {"040000": "tree", "160000": "commit"}.get(mode, "blob")
        id_ = random_tree(repo, rng, ids, depth + 1) if kind == "tree" else rng.choice(ids[kind])
        lines.append(f"{mode} {kind} {id_}\t{name}\n")
    return repo.git("mktree", stdin="".join(lines))


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
@pytest.mark.parametrize("within", ["", "a", "a/a.b"])
def test_differences_are_those_of_diff_tree(outside, hashing, within):
    outside.git("init", f"--object-format={hashing}")
    repository, rng = Repository.around(outside.path), random.Random(1)
    ids = {"blob": [repository.store(text) for text in "12"], "commit": [outside.commit()]}
    trees = [random_tree(outside, rng, ids) for _ in range(7)]
    seen = 0
    for old, new in ((old, new) for old in trees for new in trees):
        fields = repository.records("diff-tree", "-r", "--no-renames", old, new)
        changes = zip(fields[1::2], map(before_and_after, fields[::2]), strict=True)
        wanted = [one for one in changes if not within or one[0].startswith(f"{within}/")]
        assert list(differences(repository, old, new, within).items()) == wanted
        seen += len(wanted)
    assert seen


def test_answers_follow_new_commits_and_a_repack(plain):
    repository = Repository.around(plain.path)
    first = repository.head()
    assert repository.commit_of("later") is None
    assert repository.is_ancestor("HEAD", first)
    second = plain.commit({"a.py": "1"})
    plain.git("branch", "later")
    plain.git("gc", "--prune=now")
    assert (repository.head(), repository.commit_of("later")) == (second, second)
    assert not repository.is_ancestor("HEAD", first)
    assert repository.object("HEAD:a.py").text == "1"


@pytest.mark.parametrize("name", ["main@{9}", "main@{upstream}", "--all", "no such 12", "a\nb", "HEAD\r", ""])
def test_a_name_that_git_refuses_does_not_upset_later_answers(plain, name):
    repository = Repository.around(plain.path)
    assert repository.id_of(name) is None
    assert repository.object(f"HEAD:{STATE}").text == plain.read()


def test_answers_follow_the_index(plain):
    repository = Repository.around(plain.path)
    for text in "12":
        plain.write("a.py", text)
        plain.git("add", "a.py")
        assert repository.blob(":0:a.py") == text


def test_more_questions_and_answers_than_a_pipe_holds(plain):
    found = Repository.around(plain.path).objects([f"HEAD:{STATE}", "HEAD:none"] * 5000)
    assert [one and one.text for one in found] == [plain.read(), None] * 5000


def test_a_damaged_object_is_an_error(plain):
    id_ = plain.git("rev-parse", f"HEAD:{STATE}")
    file = plain.path / ".git/objects" / id_[:2] / id_[2:]
    file.chmod(0o644)
    file.write_bytes(file.read_bytes()[:-40])
    with pytest.raises(GitError, match=id_):
        Repository.around(plain.path).blob(id_)


@pytest.mark.parametrize(
    ("commands", "branch"),
    [
        (["switch -c a/b"], "a/b"),
        (["pack-refs --all"], "main"),
        (["switch --detach"], None),
        (["switch --orphan new"], "new"),
        (["symbolic-ref refs/heads/old refs/heads/main", "symbolic-ref HEAD refs/heads/old"], "main"),
    ],
)
def test_the_current_branch_is_the_one_that_git_names(plain, commands, branch):
    for command in commands:
        plain.git(*command.split())
    assert current_branch(Repository.around(plain.path)) == branch


def test_attempts_are_counted_as_git_counts_them(plain):
    plain.diverge({"a.py": "1"}, {"a.py": "2"})
    plain.git("rebase", "feature", status=1)
    plain.git("rebase", "--abort")
    plain.git("reset", "--hard", "HEAD^")
    plain.commit(message="reset: not (abort)")
    options = ("--walk-reflogs", "--count", "--extended-regexp", r"--grep-reflog=^reset: |^[^:]*\(abort\)")
    assert MergeLog(Repository.around(plain.path)).attempt == plain.git("rev-list", *options, "HEAD") == "2"
