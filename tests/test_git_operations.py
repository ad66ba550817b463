"""The installed driver, under each git command that merges."""

import os

import pytest

from support.edits import OURS, THEIRS, assert_merged, decision, position
from support.repo import STATE, Repo, edited
from support.system import path_with
from support.tools import CURRENT_GIT, needs, needs_git


@pytest.mark.parametrize(
    "command",
    [
        "merge feature",
        "merge --squash feature",
        "rebase feature",
        "rebase --apply feature",
        "cherry-pick feature",
    ],
)
def test_both_sides_come_through_and_the_loser_is_logged(repo, command):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    repo.git(*command.split())
    assert_merged(repo.read())
    assert "Writing CSV" in repo.mow("log").stdout


def test_plain_git_conflicts_on_the_same_edits(plain):
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.git("merge", "feature", status=1)
    assert "<<<<<<<" in plain.read()


def test_stash_pop(repo):
    repo.write(STATE, edited(repo.read(), *OURS))
    repo.git("stash")
    repo.commit({STATE: THEIRS})
    repo.git("stash", "pop")
    assert_merged(repo.read())
    assert "Writing CSV" in repo.mow("log").stdout


def test_criss_cross_history(repo):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    first = repo.git("rev-parse", "main")
    repo.git("merge", "feature")
    repo.commit(
        {STATE: [*decision("Zip large exports"), ("- [Phase 03]: Amounts are stored in cents\n", "")]}
    )
    repo.git("switch", "feature")
    repo.git("merge", first)
    repo.commit({STATE: decision("Mail a link")})
    assert len(repo.git("merge-base", "--all", "main", "feature").split()) == 2
    repo.git("merge", "main")
    assert_merged(repo.read())
    assert [repo.read().count(text) for text in ("Zip large", "Mail a link", "in cents")] == [1, 1, 0]


def test_a_file_added_on_both_sides(repo):
    path = ".planning/workstreams/mail/STATE.md"
    repo.diverge({path: edited(repo.read(), *OURS)}, {path: edited(repo.read(), *THEIRS)})
    repo.git("merge", "feature")
    assert_merged(repo.read(path))


def test_a_branch_older_than_the_install(plain):
    plain.diverge({STATE: OURS}, {STATE: THEIRS})
    plain.mow("install")
    plain.commit()
    plain.git("switch", "feature")
    assert not (plain.path / ".gitattributes").exists()
    plain.git("merge", "main")
    assert_merged(plain.read())


def test_from_a_subfolder_of_a_linked_worktree_with_awkward_names(plain, tmp_path):
    path = "-it's $(here)/.planning/STATE.md"
    plain.commit({path: plain.read()})
    plain.diverge({path: OURS}, {path: THEIRS})
    linked = plain.add_worktree(tmp_path / "my work", "feature")
    linked.mow("install", cwd=".planning")
    linked.commit()
    linked.git("rebase", "main", cwd=".planning")
    assert_merged(linked.read(path))
    assert linked.mow_json("log", cwd=".planning")["merges"][0]["path"] == path


@pytest.mark.parametrize("style", ["merge", "diff3", pytest.param("zdiff3", marks=needs_git(2, 35))])
def test_a_conflict_is_small_and_in_the_users_style(repo, style):
    repo.git("config", "merge.conflictStyle", style)
    attributes = f"{repo.read('.gitattributes')}*.md conflict-marker-size=9\n"
    repo.commit({".mow-merge.toml": 'on-tie = "conflict"\n', ".gitattributes": attributes})
    repo.diverge(
        {STATE: decision("CSV uses semicolons") + position("10:00", "Writing CSV")},
        {STATE: decision("PDF fonts are embedded") + position("10:00", "Writing PDF")},
    )
    repo.git("merge", "feature", status=1)
    base = "" if style == "merge" else "||||||||| base\nStatus: Ready to execute\n"
    hunk = f"<<<<<<<<< ours\nStatus: Writing CSV\n{base}=========\nStatus: Writing PDF\n>>>>>>>>> theirs\n"
    assert hunk in repo.read()
    assert "semicolons\n- [Phase 04]: PDF fonts" in repo.read()


@needs(CURRENT_GIT)
@pytest.mark.parametrize("option", ["--ref-format=reftable", "--object-format=sha256"])
def test_repositories_that_only_a_current_git_opens(plain, tmp_path, option):
    modern = Repo(tmp_path, {**os.environ, "PATH": path_with(CURRENT_GIT.parent)})
    modern.git("init", option)
    modern.mow("install")
    modern.commit({STATE: plain.read()})
    modern.diverge({STATE: OURS}, {STATE: THEIRS})
    assert "Writing CSV" in modern.mow("preview", "feature").stdout
    assert "Current Position" in modern.run("git", "rebase", "feature").stderr
    assert_merged(modern.read())
    modern.mow("doctor")
    assert modern.mow_json("audit")["commits"] == 3
