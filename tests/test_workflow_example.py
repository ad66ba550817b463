"""docs/workflow-state.example.toml: another team's shared state, by config alone."""

import json

import pytest

from support.repo import PROJECT

LOG = ".claude/context/decisions-log.md"
TASK, AGENTS, RUNS = (
    f"workflow-state/{name}.json" for name in ("current-task", "agent-assignments", "execution-log")
)


def state(hour, *, finished=None, request="Add exports"):
    """The files as an agent leaves them that has finished one task."""
    own = [finished] if finished else []
    stamp = f"2026-03-02T{hour}:00:00Z"
    documents = {
        TASK: {
            "timestamp": stamp,
            "original_request": request,
            "current_status": f"finished {finished}",
            "task_breakdown": [{"task_id": id_, "done": id_ == finished} for id_ in ("csv", "pdf")],
            "shared_decisions": [{"decision": f"About {id_}"} for id_ in own],
            "blockers": [f"Review {id_}" for id_ in own],
        },
        AGENTS: {"agents": [{"agent_id": id_, "is_idle": id_ == finished} for id_ in ("csv", "pdf")]},
        RUNS: [{"timestamp": stamp, "ran": id_} for id_ in own],
    }
    entries = "".join(
        f"\n## 2026-03-02: {id_}\n\n**Decision:** About {id_}\n**Status:** Accepted\n" for id_ in own
    )
    return {LOG: f"# Decisions\n{entries}"} | {
        path: json.dumps(value, indent=2) for path, value in documents.items()
    }


@pytest.fixture
def team(empty):
    empty.write(".mow-merge.toml", (PROJECT / "docs/workflow-state.example.toml").read_text())
    empty.mow("install")
    empty.commit(state(10))
    return empty


def test_two_agents_work_comes_together(team):
    team.diverge(state(12, finished="csv"), state(11, finished="pdf"))
    team.git("merge", "feature")
    task, agents, runs = (json.loads(team.read(path)) for path in (TASK, AGENTS, RUNS))
    assert task == {
        "timestamp": "2026-03-02T12:00:00Z",
        "original_request": "Add exports",
        "current_status": "finished csv",
        "task_breakdown": [{"task_id": "csv", "done": True}, {"task_id": "pdf", "done": True}],
        "shared_decisions": [{"decision": "About csv"}, {"decision": "About pdf"}],
        "blockers": ["Review csv", "Review pdf"],
    }
    assert [agent["is_idle"] for agent in agents["agents"]] == [True, True]
    assert [run["ran"] for run in runs] == ["csv", "pdf"]
    assert team.read(LOG) == state(12, finished="csv")[LOG] + state(11, finished="pdf")[LOG].removeprefix(
        "# Decisions\n"
    )


def test_rival_requests_are_for_a_person(team):
    team.diverge(state(12, request="Add CSV"), state(11, request="Add PDF"))
    assert "conflict in original_request" in team.run("git", "merge", "feature", status=1).stderr
