"""What a landing does to the branch's commits."""

import os

import pytest

from support.landing import NOTES, decided
from support.repo import STATE
from support.system import needs_signals
from support.tools import CURRENT_GIT, needs, needs_git

MESSAGE = "Cache for a week\n\n#12 asked for this.\n\n# Why\nIt is slow.\n\nRefs: CACHE-1"


@pytest.fixture(params=["system", pytest.param("current", marks=needs(CURRENT_GIT))], autouse=True)
def _each_git(request, monkeypatch, _isolated):
    if request.param == "current":
        monkeypatch.setenv("PATH", str(CURRENT_GIT.parent), prepend=os.pathsep)


@pytest.fixture
def merged(repo, agent):
    """The branch has a commit by a second author, a merge of main, and one more commit."""
    agent.write("cache.py", "week\n")
    agent.git("add", "--all")
    agent.git("commit", "--author=Other <other@example.invalid>", "--cleanup=verbatim", "-m", MESSAGE)
    agent.git("merge", "--no-commit", "main")
    agent.commit({"app.py": "settled in the merge\n"})
    agent.commit({"later.py": ""}, "Come after the merge")
    repo.commit({"other.py": ""})
    return agent


def test_a_squash_is_announced_and_keeps_authors_bodies_and_trailers(repo, merged):
    assert "3 commits up to the last become one" in merged.mow("land").stderr
    assert repo.git("log", "-1", "--format=%s") == "Come after the merge"
    assert MESSAGE.removesuffix("Refs: CACHE-1") in repo.git("log", "-1", "--format=%B", "HEAD^")
    trailers = repo.git("log", "-1", "--format=%(trailers)", "HEAD^").splitlines()
    assert trailers == ["Refs: CACHE-1", "Co-authored-by: Other <other@example.invalid>"]


@pytest.mark.parametrize("subject", ["Merge branch 'main' into work", "Adapt the app to main"])
def test_a_squash_keeps_a_merges_author_and_own_words(repo, agent, subject):
    agent.git("merge", "--no-commit", "main")
    agent.write("app.py", "settled in the merge\n")
    agent.git("add", "--all")
    agent.git("commit", "--author=Other <other@example.invalid>", "-m", subject)
    repo.commit({"other.py": ""})
    agent.mow("land")
    messages = repo.git("log", "-2", "--format=%B")
    assert "Co-authored-by: Other" in messages
    assert (subject in messages) == subject.startswith("Adapt")


def test_giving_up_brings_back_the_merge_commits(repo, merged):
    before = merged.commit({NOTES: [("a day", "a week")]})
    repo.commit({NOTES: [("a day", "an hour")]})
    merged.mow("land", status=1)
    merged.git("rebase", "--abort")
    assert merged.git("rev-parse", "work") == before


def test_a_message_comes_whole_through_a_stop(repo, agent):
    agent.commit({NOTES: [("a day", "a week")]}, MESSAGE)
    repo.commit({NOTES: [("a day", "an hour")]})
    agent.mow("land", status=1)
    agent.mow("resolve", "--theirs")
    agent.mow("land")
    assert repo.git("log", "-1", "--format=%B") == MESSAGE


@pytest.mark.parametrize("path", [NOTES, "app.py"])
def test_a_resolution_that_rerere_staged_goes_on(repo, agent, path):
    repo.git("config", "rerere.enabled", "true")
    repo.git("config", "rerere.autoUpdate", "true")
    before = agent.commit({path: "# Notes\n\nThe cache holds a week.\n"})
    repo.commit({path: "# Notes\n\nThe cache holds an hour.\n"})
    agent.git("rebase", "main", status=1)
    agent.commit({path: "# Notes\n\nThe cache holds two days.\n"})
    agent.git("rebase", "--continue")
    agent.git("reset", "--hard", before)
    agent.mow("land")
    assert "two days" in repo.read(path)


def test_settings_for_an_interactive_rebase_play_no_part(repo, agent):
    settings = {
        "rebase.autoSquash": "true",
        "rebase.missingCommitsCheck": "error",
        "sequence.editor": "false",
    }
    for key, value in settings.items():
        repo.git("config", key, value)
    agent.commit(decided("Use locks"), "fixup! Work")
    agent.commit(message="Mark the end")
    agent.mow("land")
    assert repo.git("log", "-3", "--format=%s").splitlines() == ["Mark the end", "fixup! Work", "Work"]


def test_a_change_that_was_reverted_and_made_again_stays(repo, agent):
    for text in ("two\n", "one\n", "two\n"):
        agent.commit({"app.py": text})
    repo.commit({"app.py": "two\n"})
    agent.mow("land")
    assert repo.read("app.py") == "two\n"


def test_a_patch_is_left_out_as_often_as_the_target_has_it(repo, agent):
    for number in (1, 2):
        agent.commit({"app.py": "debug\n"})
        agent.commit({"app.py": "one\n", f"fix{number}.py": ""})
    upper = agent.commit({"upper.py": ""})
    agent.git("reset", "--hard", "HEAD^")
    agent.mow("land")
    agent.git("reset", "--hard", upper)
    agent.mow("land")
    assert (repo.read("app.py"), repo.read("upper.py")) == ("one\n", "")


def test_a_merge_that_settled_nothing_costs_no_commit(repo, agent):
    agent.commit({"cache.py": ""}, "Add the cache")
    agent.git("merge", "main")
    repo.commit({"other.py": ""})
    assert "become one" not in agent.mow("land").stderr
    assert repo.git("log", "-2", "--format=%s").splitlines() == ["Add the cache", "Work"]
    assert repo.read().count("Use queues") == 1


@needs_signals
def test_a_pick_that_was_broken_off_is_made_again(repo, agent):
    agent.commit({"cache.py": ""})
    repo.write(".git/hooks/prepare-commit-msg", '#!/bin/sh\nrm "$0"\nkill -s INT $PPID\n', 0o755)
    agent.git("rebase", "main", status=None)
    agent.mow("land")
    assert (repo.read().count("Use queues"), repo.read("cache.py")) == (1, "")


@pytest.mark.parametrize("commands", [["--skip"], ["--abort", "--onto main work^"]])
def test_a_commit_that_the_user_dropped_from_the_rebase_has_not_landed(repo, agent, tmp_path, commands):
    agent.commit({"app.py": "two\n", "feature.py": "one\n"})
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.commit({"other.py": "one\n"})
    agent.commit({"later.py": "one\n"})
    repo.commit({"app.py": "three\n"})
    upper.mow("land", status=1)
    for command in commands:
        upper.git("rebase", *command.split())
    upper.mow("land")
    assert [file["path"] for file in agent.mow_json("land", status=1)["files"]] == ["app.py"]


@pytest.mark.parametrize("withdrawn", [None, "# Research\n"])
def test_a_return_to_a_version_that_landed_is_new_work(repo, agent, tmp_path, withdrawn):
    path, text = ".planning/RESEARCH.md", "# Research\n\nUse a relay.\n"
    agent.commit({path: text})
    agent.commit({path: withdrawn})
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.commit({path: text})
    upper.commit({"other.py": "one\n"})
    agent.mow("land")
    upper.mow("land")
    assert repo.read(path) == text


@needs_git(2, 38)
def test_a_squash_starts_from_every_merge_base(repo, agent, tmp_path):
    agent.commit({"debug.py": "one\n"})
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    agent.commit({"debug.py": None})
    repo.commit({"main.py": "one\n"})
    for worktree, name in ((agent, "lower.py"), (upper, "upper.py")):
        worktree.git("merge", "--no-commit", "main")
        worktree.commit({name: "one\n"})
    agent.mow("land")
    before = repo.commit({"main.py": None})
    upper.mow("land")
    assert repo.git("diff", "--name-only", before, "--", "*.py") == "upper.py"


@pytest.mark.parametrize("merges", [False, True])
def test_a_restored_line_lands_beside_a_renumbering(repo, agent, tmp_path, merges):
    agent.commit({".planning/quick/40-mail/40-PLAN.md": "# Send the mail\n"})
    agent.commit(decided("Prefer UTC"))
    agent.git("revert", "HEAD")
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.commit(decided("Prefer UTC"))
    if merges:
        repo.commit({"main.py": "one\n"})
        upper.git("merge", "main")
    upper.commit(decided("Round half up"))
    repo.commit({".planning/quick/40-tax/40-PLAN.md": "# Work out the tax\n"})
    agent.mow("land")
    upper.mow("land")
    assert [repo.read().count(text) for text in ("Prefer UTC", "Round half up", "Use queues")] == [1, 1, 1]


@pytest.mark.parametrize("is_taken_first", [False, True])
def test_a_withdrawn_phase_that_is_restored_lands_whole(repo, agent, tmp_path, is_taken_first):
    roadmap, context = ".planning/ROADMAP.md", ".planning/phases/{0}-{1}/{0}-CONTEXT.md".format

    def add_phase(worktree, title):
        text = f"{worktree.read(roadmap)}\n### Phase 40: {title}\n\n**Goal**: {title} works\n"
        worktree.commit({roadmap: text, context(40, title.lower()): f"# {title}\n"})

    repo.commit({roadmap: "# Roadmap\n\n## Phase Details\n\n### Phase 39: Export\n\n**Goal**: A file\n"})
    agent.git("rebase", "main")
    add_phase(agent, "Mail")
    agent.git("revert", "HEAD")
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.git("revert", "HEAD")
    repo.commit({"main.py": "one\n"})
    if is_taken_first:
        add_phase(repo, "Tax")
    agent.mow("land")
    if not is_taken_first:
        add_phase(repo, "Tax")
    upper.mow("land")
    assert ("Phase 40: Tax" in repo.read(roadmap), "Phase 41: Mail" in repo.read(roadmap)) == (True, True)
    assert repo.git("ls-files", "*/4?-CONTEXT.md").split() == [context(40, "tax"), context(41, "mail")]


def test_a_withdrawn_task_that_is_restored_takes_a_free_number(repo, agent, tmp_path):
    task = ".planning/quick/{0}-{1}/{0}-PLAN.md".format
    agent.commit({task(40, "mail"): "# Send the mail\n"})
    agent.git("revert", "HEAD")
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "work")
    upper.git("revert", "HEAD")
    agent.mow("land")
    repo.commit({task(40, "tax"): "# Work out the tax\n"})
    upper.mow("land")
    assert repo.git("ls-files", ".planning/quick/4*").split() == [task(40, "tax"), task(41, "mail")]


def test_a_restored_line_lands_though_the_target_never_held_the_version_below(repo, agent, tmp_path):
    agent.commit(decided("Prefer UTC"))
    agent.commit(decided("Round half up"))
    middle = repo.add_worktree(tmp_path / "middle", "-b", "middle", "work")
    middle.git("revert", "HEAD")
    upper = repo.add_worktree(tmp_path / "upper", "-b", "upper", "middle")
    upper.git("revert", "HEAD")
    repo.git("reset", "--hard", "HEAD^")
    repo.commit({"main.py": "one\n"})
    agent.mow("land")
    repo.commit({STATE: [("- Prefer UTC\n", "")]})
    middle.mow("land")
    upper.mow("land")
    assert [repo.read().count(text) for text in ("Prefer UTC", "Round half up")] == [0, 1]
