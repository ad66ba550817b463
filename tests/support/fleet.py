"""Many agents, each finishing one plan in a worktree of its own, and the proof that all of it landed."""

import json
import re
import subprocess
from datetime import UTC, datetime

from support.gsd import assert_gsd_reads, gsd
from support.repo import PROGRAM, STATE, edited
from support.tools import WT

PLANS_PER_PHASE = 4
ROADMAP = ".planning/ROADMAP.md"
REQUIREMENTS = ".planning/REQUIREMENTS.md"

_STATE = """\
---
gsd_state_version: 1.0
milestone: v1.0
status: executing
last_updated: "2026-01-05T09:00:00.000Z"
progress:
  total_phases: {phases}
  completed_phases: 0
  total_plans: {plans}
  completed_plans: 0
  percent: 0
---

# Project State

## Current Position

Phase: 1 of {phases} (Part 1)
Plan: 1 of 4
Status: Ready to execute
Last activity: 2026-01-05 — Planned

Progress: [░░░░░░░░░░] 0%

## Performance Metrics

**Per-Plan Metrics:**

| Plan | Duration | Tasks | Files |
|------|----------|-------|-------|

## Accumulated Context

### Decisions

None yet.

### Blockers/Concerns

None yet.

## Session Continuity

Last session: 2026-01-05T09:00:00.000Z
Stopped at: Planned
Resume file: None
"""


class Plan:
    def __init__(self, number):
        self.phase, self.nth = (f"{part + 1:02}" for part in divmod(number, PLANS_PER_PHASE))
        self.id = f"{self.phase}-{self.nth}"
        self.branch = f"plan-{self.id}"
        self.requirement = f"REQ-{number + 1:02}"
        self.decision = f"Plan {self.id} keeps its own queue"
        self.row = f"| Phase {self.phase} P{self.nth} |"

    def file(self, kind):
        return f".planning/phases/{self.phase}-part-{int(self.phase)}/{self.id}-{kind}.md"


class Fleet:
    def __init__(self, main, size, *, uses_gsd):
        self.main, self.uses_gsd = main, uses_gsd
        self.plans = [Plan(number) for number in range(size)]
        self.phases = {
            plan.phase: [one for one in self.plans if one.phase == plan.phase] for plan in self.plans
        }
        self.worktrees = {}
        main.commit(self._planned(), "Plan the milestone")
        main.mow("install", "--worktrunk")
        main.commit(message="Install mow-merge")

    def work(self, plan, folder):
        """Two commits, so that a merge without a squash calls the driver twice."""
        agent = self.worktrees[plan] = self.main.add_worktree(folder / plan.branch, "-b", plan.branch)
        _track(agent, plan, "in_progress")
        agent.commit(message=f"Claim {plan.id}")
        agent.write(plan.file("SUMMARY"), f"# Summary of {plan.id}\n")
        (_record_with_gsd if self.uses_gsd else _record_by_hand)(agent, plan)
        _track(agent, plan, "done")
        agent.commit(message=f"Finish {plan.id}")

    def land_with_wt(self, plan, *flags):
        done = self.worktrees[plan].run(WT, "merge", "--yes", *flags)
        assert_gsd_reads(self.main)
        return done

    def land_as_wt_does(self, plan):
        """Squash, rebase, the pre-merge hook, and a fast-forward."""
        agent = self.worktrees[plan]
        agent.git("reset", "--soft", agent.git("merge-base", "main", "HEAD"))
        agent.git("commit", "-m", f"Plan {plan.id}")
        agent.git("rebase", "main")
        agent.run("sh", "-c", re.search(r"mow-merge = '(.*)'", agent.read(".config/wt.toml"))[1])
        assert not agent.git("status", "--porcelain")
        self.main.git("merge", "--ff-only", plan.branch)
        assert_gsd_reads(self.main)

    def assert_all_landed(self):
        main, size = self.main, len(self.plans)
        state, roadmap, requirements = main.read(STATE), main.read(ROADMAP), main.read(REQUIREMENTS)
        events = [json.loads(line)["id"] for line in main.read(".jit/events.jsonl").splitlines()]
        for plan in self.plans:
            assert state.count(plan.decision) == state.count(plan.row) == 1, plan.id
            assert roadmap.count(f"[x] {plan.id}-PLAN.md") == 1, plan.id
            assert requirements.count(f"[x] **{plan.requirement}**") == 1, plan.id
            assert events.count(f"{plan.id}-in_progress") == events.count(f"{plan.id}-done") == 1, plan.id
            assert json.loads(main.read(f".jit/issues/{plan.id}.json"))["state"] == "done"
        assert sorted(json.loads(main.read(".jit/index.json"))["all_ids"]) == [plan.id for plan in self.plans]
        assert f"completed_plans: {size}\n" in state
        for phase, plans in self.phases.items():
            assert re.search(rf"Part {int(phase)} *\| *{len(plans)}/{len(plans)} ", roadmap), phase
        findings = main.mow_json("check", status=None)["findings"]
        assert {finding["code"] for finding in findings} <= {"position", "size"}, findings
        if self.uses_gsd:
            stored = gsd(main, "frontmatter", "get", STATE, "--field", "progress")["progress"]
            counted = gsd(main, "state", "json")["progress"]
            assert {name: int(count) for name, count in stored.items()} == counted
            assert gsd(main, "progress", "json")["total_summaries"] == size

    def _planned(self):
        roadmap = "# Roadmap\n\n## v1.0 First release\n"
        table = "\n## Progress\n\n| Phase | Plans Complete | Status | Completed |\n|---|---|---|---|\n"
        for phase, plans in self.phases.items():
            roadmap += (
                f"\n### Phase {int(phase)}: Part {int(phase)}\n\n**Plans:** {len(plans)} plans\n\nPlans:\n\n"
            )
            roadmap += "".join(f"- [ ] {plan.id}-PLAN.md — Step {plan.nth}\n" for plan in plans)
            table += f"| {int(phase)}. Part {int(phase)} | 0/{len(plans)} | Not started | - |\n"
        boxes = "".join(f"- [ ] **{plan.requirement}**: Step {plan.id} works\n" for plan in self.plans)
        rows = "".join(f"| {plan.requirement} | Phase {int(plan.phase)} | Pending |\n" for plan in self.plans)
        trace = f"## Traceability\n\n| Requirement | Phase | Status |\n|---|---|---|\n{rows}"
        return {
            STATE: _STATE.format(phases=len(self.phases), plans=len(self.plans)),
            ROADMAP: roadmap + table,
            REQUIREMENTS: f"# Requirements\n\n{boxes}\n{trace}",
            ".jit/index.json": json.dumps({"schema_version": 2, "all_ids": [], "deleted_ids": []}, indent=2),
            ".jit/events.jsonl": "",
            **{plan.file("PLAN"): f"# Plan {plan.id}\n" for plan in self.plans},
        }


def start_landing(agent, *args, prefix=()):
    """In a session of its own, so that it can be killed with all that it started."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [*prefix, PROGRAM, "land", *args]
    return subprocess.Popen(
        command, cwd=agent.path, env=agent.env, text=True, start_new_session=True, **streams
    )


def _record_with_gsd(agent, plan):
    gsd(agent, "state", "advance-plan")
    gsd(agent, "state", "update-progress")
    metric = ("--phase", plan.phase, "--plan", plan.nth, "--duration", "5min", "--tasks", "2", "--files", "3")
    gsd(agent, "state", "record-metric", *metric)
    gsd(agent, "state", "add-decision", "--phase", plan.phase, "--summary", plan.decision)
    gsd(agent, "state", "record-session", "--stopped-at", f"Completed {plan.id}-PLAN.md")
    gsd(agent, "roadmap", "update-plan-progress", plan.phase)
    gsd(agent, "requirements", "mark-complete", plan.requirement)


def _record_by_hand(agent, plan):
    changes = {
        STATE: [
            ("2026-01-05T09:00:00.000Z", _now()),
            ("completed_plans: 0", "completed_plans: 1"),
            ("Stopped at: Planned", f"Stopped at: Completed {plan.id}-PLAN.md"),
            ("-------|\n\n", f"-------|\n{plan.row} 5min | 2 tasks | 3 files |\n\n"),
            ("Decisions\n\nNone yet.", f"Decisions\n\n- [Phase {plan.phase}]: {plan.decision}"),
        ],
        ROADMAP: [
            (f"[ ] {plan.id}", f"[x] {plan.id}"),
            (f"Part {int(plan.phase)} | 0/", f"Part {int(plan.phase)} | 1/"),
        ],
        REQUIREMENTS: [
            (f"[ ] **{plan.requirement}", f"[x] **{plan.requirement}"),
            (
                f"{plan.requirement} | Phase {int(plan.phase)} | Pending",
                f"{plan.requirement} | Phase {int(plan.phase)} | Complete",
            ),
        ],
    }
    for path, replacements in changes.items():
        agent.write(path, edited(agent.read(path), *replacements))


def _track(agent, plan, state):
    """Write an issue, its index entry and an event, as jit does."""
    issue = {
        "id": plan.id,
        "title": f"Plan {plan.id}",
        "state": state,
        "dependencies": [],
        "updated_at": _now(),
    }
    agent.write(f".jit/issues/{plan.id}.json", json.dumps(issue, indent=2))
    agent.write(
        ".jit/index.json",
        json.dumps({**json.loads(agent.read(".jit/index.json")), "all_ids": [plan.id]}, indent=2),
    )
    event = {"type": "issue_state_changed", "id": f"{plan.id}-{state}", "timestamp": _now()}
    agent.write(".jit/events.jsonl", f"{agent.read('.jit/events.jsonl')}{json.dumps(event)}\n")


def _now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
