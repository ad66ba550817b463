"""A branch that is stacked on one which landed from another clone, or by other means than `land`."""

import os
import shutil

import pytest

from support.landing import decided
from support.repo import STATE, Repo
from support.system import in_sh, url_of
from support.tools import CURRENT_GIT, needs, needs_git, on_each_wt

pytestmark = needs_git(2, 38)

task = ".planning/quick/{0}-{1}/{0}-PLAN.md".format
HEADER = "\nmow-merge-replaces "


@pytest.fixture
def far(repo, agent, tmp_path):
    """Start a branch on the agent's, in a clone that has never run `install`."""

    def start():
        repo.git("config", "receive.denyCurrentBranch", "updateInstead")
        repo.git("clone", url_of(repo.path), tmp_path / "far")
        clone = Repo(tmp_path / "far")
        clone.git("switch", "--no-track", "--create", "upper", "origin/work")
        clone.commit({"other.py": "one\n"})
        return clone

    return start


def assert_only_its_own_lands(repo, upper):
    before = repo.commit({STATE: [("- Use queues\n", "")], "debug.py": None})
    assert "have landed already" in upper.mow("land", "--push").stderr
    assert repo.git("diff", "--name-only", before, "main") == "other.py"


@pytest.mark.parametrize("takes_in_target", [False, True])
def test_what_the_target_withdrew_stays_away(repo, agent, far, takes_in_target):
    agent.commit({"debug.py": "one\n"})
    upper = far()
    if takes_in_target:
        upper.mow("install")
        upper.git("merge", "origin/main")
    agent.mow("land")
    assert_only_its_own_lands(repo, upper)


@on_each_wt
def test_a_landing_that_took_several_runs_names_the_first_commits(repo, agent, configure, far):
    configure("pre-merge = 'test -e fixed.py'\n")
    agent.commit({"debug.py": "one\n"})
    upper = far()
    agent.mow("land", status=1)
    agent.commit({"fixed.py": "one\n"})
    repo.commit({"app.py": "two\n"})
    agent.mow("land")
    assert_only_its_own_lands(repo, upper)


@pytest.mark.parametrize("lower_lands_by", ["land", "hand"])
@pytest.mark.parametrize("is_rebased_first", [False, True])
def test_a_task_that_it_restored_lands_under_its_new_number(
    repo, agent, far, lower_lands_by, is_rebased_first
):
    row = "| 40 | Send the mail |\n"
    repo.commit({STATE: f"{repo.read()}\n### Quick Tasks Completed\n\n| # | Description |\n|---|---|\n"})
    agent.git("reset", "--hard", "main")
    agent.commit({STATE: agent.read() + row, task(40, "mail"): "# Send the mail\n", "app.py": "two\n"})
    agent.commit({STATE: [(row, "")], task(40, "mail"): None})
    upper = far()
    upper.git("revert", "origin/work")
    repo.commit({STATE: f"{repo.read()}| 40 | Work out the tax |\n", task(40, "tax"): "# Work out the tax\n"})
    if lower_lands_by == "land":
        agent.mow("land")
    else:
        renumbered = row.replace("40", "41")
        repo.commit({STATE: repo.read() + renumbered, task(41, "mail"): "# Send the mail\n"})
        repo.commit({STATE: [(renumbered, "")], task(41, "mail"): None})
    if is_rebased_first:
        lower = upper.git("rev-parse", "origin/work")
        upper.git("fetch")
        upper.git("rebase", "--onto", "origin/main", lower, status=None)
    upper.mow("land", "--push")
    assert repo.git("ls-files", ".planning/quick").split() == [task(40, "tax"), task(41, "mail")]
    assert repo.read().count("| 41 | Send the mail |") == repo.read().count("Send the mail") == 1


@on_each_wt
def test_work_that_was_amended_out_before_the_landing_has_not_landed(repo, agent, configure, far):
    configure("pre-merge = 'test ! -e debug.py'\n")
    agent.commit({"debug.py": "one\n"})
    upper = far()
    agent.mow("land", status=1)
    agent.git("rm", "debug.py")
    agent.git("commit", "--amend", "--no-edit")
    agent.mow("land")
    upper.mow("land", "--push")
    assert (repo.read("debug.py"), repo.read().count("Use queues")) == ("one\n", 1)


def test_a_landing_with_nothing_to_add_marks_no_commit_for_rewriting(repo, agent):
    repo.git("switch", "--create", "develop")
    repo.git("cherry-pick", "work")
    tip = repo.git("rev-parse", "HEAD")
    assert agent.mow_json("land", "develop")["commit"] == tip
    assert repo.mow_json("land", "main")["commit"] == tip


def test_a_note_follows_the_last_commit(repo, agent):
    repo.git("config", "notes.rewriteRef", "refs/notes/commits")
    agent.git("notes", "add", "-m", "Reviewed")
    agent.mow("land")
    assert repo.git("notes", "show", "main") == "Reviewed"


@needs(CURRENT_GIT)
def test_the_rewrite_hook_learns_the_id_that_lands(repo, agent, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(CURRENT_GIT.parent), prepend=os.pathsep)
    repo.write(".git/hooks/post-rewrite", f"#!/bin/sh\ncat >>{in_sh(tmp_path)}/pairs\n", 0o755)
    landed = agent.mow_json("land")["commit"]
    _, rebased, again, last = (tmp_path / "pairs").read_text().split()
    assert (again, last) == (rebased, landed)


def test_the_header_changes_nothing_else(repo, agent):
    agent.git(
        "commit", "--allow-empty", "--cleanup=verbatim", "--author=A <a@example.invalid>", "-m", "# é\n\n x "
    )
    shown = ("show", "--no-patch", "--format=%an %ae %ad %B.")
    before, old = agent.git(*shown), agent.git("rev-list", "main..").split()
    landed = agent.mow_json("land")["commit"]
    assert (repo.git(*shown), agent.git("rev-parse", "HEAD")) == (before, landed)
    assert set(old) <= set(repo.git("cat-file", "commit", landed).partition(HEADER)[2].split())
    repo.git("fsck", "--strict")
    assert agent.mow_json("land")["commit"] == landed


def test_a_branch_that_needs_no_rebase_keeps_its_commits(repo, agent):
    agent.mow("land")
    tip = agent.commit(decided("Round half up"))
    assert agent.mow_json("land")["commit"] == tip


def test_a_header_on_a_commit_with_another_parent_counts_for_nothing(repo, agent, far):
    upper = far()
    headers, _, message = repo.git("cat-file", "commit", "HEAD").partition("\n\n")
    ids = repo.git("rev-parse", "HEAD^{tree}", "work", "work").split()
    text = f"{headers}{HEADER}{' '.join(ids)}\n\n{message}\n"
    repo.git("reset", repo.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=text))
    upper.mow("land", "--push")
    assert repo.read().count("Use queues") == 1


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_the_last_commit_is_signed_with_its_header(repo, agent, far, tmp_path):
    agent.commit({"debug.py": "one\n"})
    upper, key, signers = far(), tmp_path / "key", tmp_path / "signers"
    repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    signers.write_text(f"* {key.with_suffix('.pub').read_text()}")
    settings = {"gpg.format": "ssh", "user.signingKey": key, "gpg.ssh.allowedSignersFile": signers}
    for name, value in (settings | {"commit.gpgSign": "true"}).items():
        repo.git("config", name, value)
    agent.mow("land")
    assert repo.git("log", "-2", "--format=%G?").split() == ["G", "G"]
    assert_only_its_own_lands(repo, upper)
