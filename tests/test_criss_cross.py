"""Branches that have merged in both directions, and so have several merge bases."""

import pytest

from support.landing import NOTES, decided
from support.repo import STATE
from support.tools import needs_git

pytestmark = needs_git(2, 38)

task = ".planning/quick/{0}-{1}/{0}-PLAN.md".format
WITHOUT_BOTH = {STATE: [("- Use queues\n", ""), ("- Use tokens\n", "")]}


def cross(repo, agent, answers=({}, {}), status=0):
    """Each merges the other's tip. With answers, each has changes of its own in the merge."""
    tips = agent.git("rev-parse", "HEAD"), repo.git("rev-parse", "HEAD")
    for worktree, tip, answer in zip((repo, agent), tips, answers, strict=True):
        worktree.git("merge", "--no-commit", tip, status=status)
        worktree.commit(answer, "Merge")
    assert len(repo.git("merge-base", "--all", "main", "work").split()) == 2


@pytest.mark.parametrize("how", ["land", "merge", "refresh"])
@pytest.mark.parametrize("remover", ["target", "branch"])
def test_what_a_side_removed_from_either_base_stays_away(repo, agent, how, remover):
    cross(repo, agent)
    (repo if remover == "target" else agent).commit(WITHOUT_BOTH)
    agent.commit({task(40, "mail"): "# Send the mail\n"})
    repo.commit({task(40, "tax"): "# Work out the tax\n"})
    if how == "land":
        agent.mow("land")
    elif how == "merge":
        repo.git("merge", "work")
        repo.mow("check", "--fix", "--commit")
    else:
        repo.git("worktree", "remove", str(agent.path))
        repo.mow("refresh", "work")
        repo.git("merge", "--ff-only", "work")
    assert ("Use queues" in repo.read(), "Use tokens" in repo.read()) == (False, False)
    assert repo.read(task(41, "mail")) == "# Send the mail\n"


def test_a_clash_between_the_bases_brings_nothing_back(repo, agent):
    agent.commit({"app.py": "two\n", "debug.py": "one\n"})
    repo.commit({"app.py": "three\n", "trace.py": "one\n"})
    cross(repo, agent, [{"app.py": "four\n"}] * 2, status=1)
    agent.commit({"other.py": "one\n"})
    before = repo.commit({"debug.py": None, "trace.py": None})
    agent.mow("land")
    assert repo.git("diff", "--name-only", before, "--", "*.py") == "other.py"


@pytest.mark.parametrize("how", ["land", "merge", "preview", "refresh"])
@pytest.mark.parametrize("takes_own", [False, True])
@pytest.mark.parametrize(
    ("path", "texts"),
    [
        ("app.py", ("two\n", "three\n")),
        ("app.py", ("two\n", None)),
        ("app.py", ("two\0", "three\0")),
        (NOTES, ("# Notes\n\nThe cache holds a week.\n", "# Notes\n\nThe cache holds an hour.\n")),
        (NOTES, ("# Notes\n\nThe cache holds a week.\n", None)),
        (STATE, ([("stored in cents", "stored in dollars")], [("stored in cents", "stored in pence")])),
    ],
)
def test_two_answers_to_a_clash_between_the_bases_stop(repo, agent, how, takes_own, path, texts):
    repo.commit({path: texts[0]})
    agent.commit({path: texts[1]})
    answers = [{path: one.read(path) if (one.path / path).exists() else None} for one in (repo, agent)]
    cross(repo, agent, answers if takes_own else answers[::-1], status=1)
    before = repo.commit(decided("Round half up"))
    if how == "land":
        assert path in agent.mow("land", status=1).stdout
    elif how == "merge":
        repo.git("merge", "work", status=1)
        assert repo.git("diff", "--name-only", "--diff-filter=U") == path
    elif how == "preview":
        assert path in repo.mow("preview", "work", status=1).stdout
    else:
        repo.git("worktree", "remove", str(agent.path))
        assert path in repo.mow("refresh", "work", status=1).stdout
    assert repo.git("rev-parse", "main") == before


@pytest.mark.parametrize("how", ["land", "merge"])
@pytest.mark.parametrize("later_base", ["target", "branch"])
@pytest.mark.parametrize("target_removes", [False, True])
def test_the_bases_are_numbered_as_both_sides_numbered_them(repo, agent, how, later_base, target_removes):
    roadmap, file = ".planning/ROADMAP.md", ".planning/phases/{0}-{1}/{0}-{2}.md".format

    def phases(*titles):
        sections = (f"\n### Phase {n}: {one}\n\n**Goal**: {one} works\n" for n, one in enumerate(titles, 39))
        return f"# Roadmap\n\n## Phase Details\n{''.join(sections)}"

    repo.commit({roadmap: phases("Export")})
    agent.git("rebase", "main")
    repo.commit({roadmap: phases("Export", "Tax"), file(40, "tax", "CONTEXT"): "# Tax\n"})
    agent.commit({roadmap: phases("Export", "Mail"), file(40, "mail", "CONTEXT"): "# Mail\n"})
    later = repo if later_base == "target" else agent
    later.git("commit", "--allow-empty", "-m", "Later", env={"GIT_COMMITTER_DATE": "2099-01-01T00:00:00Z"})
    both = {
        roadmap: phases("Export", "Tax", "Mail"),
        file(40, "mail", "CONTEXT"): None,
        file(41, "mail", "CONTEXT"): "# Mail\n",
    }
    cross(repo, agent, [both] * 2, status=1)
    gone = dict.fromkeys([file(40, "tax", "CONTEXT"), file(41, "mail", "CONTEXT")])
    remover, planner = (repo, agent) if target_removes else (agent, repo)
    remover.commit({**gone, roadmap: phases("Export", "Mail"), file(40, "mail", "CONTEXT"): "# Mail\n"})
    planner.commit({file(41, "mail", "01-PLAN"): "# Relay\n"})
    if how == "land":
        agent.mow("land")
    else:
        repo.git("merge", "work")
        repo.mow("check", "--fix", "--commit", status=None)
    expected = [file(40, "mail", name) for name in ("01-PLAN", "CONTEXT")]
    assert repo.git("ls-files", ".planning/phases/4*").split() == expected
