"""What a landing does to the branch's commits."""

import os

import pytest

from support.landing import NOTES, decided
from support.tools import CURRENT_GIT, needs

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
    agent.git("merge", "main")
    agent.commit({"later.py": ""}, "Come after the merge")
    repo.commit({"other.py": ""})
    return agent


def test_a_squash_is_announced_and_keeps_authors_bodies_and_trailers(repo, merged):
    assert "3 commits up to the last become one" in merged.mow("land").stderr
    assert repo.git("log", "-1", "--format=%s") == "Come after the merge"
    assert MESSAGE.removesuffix("Refs: CACHE-1") in repo.git("log", "-1", "--format=%B", "HEAD^")
    trailers = repo.git("log", "-1", "--format=%(trailers)", "HEAD^").splitlines()
    assert trailers == ["Refs: CACHE-1", "Co-authored-by: Other <other@example.invalid>"]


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
