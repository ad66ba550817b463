"""What a line of STATE.md is taken to say. Agents and people word these freely."""

import pytest

from mow_merge.core.model.ids import parse_number
from mow_merge.profiles.gsd.prose import finished_in, is_hold


@pytest.mark.parametrize(
    ("line", "plans"),
    [
        ("Completed 04-02-PLAN.md", "2"),
        ("Completed 04-02-PLAN.md (the CSV writer, 3/3 tasks)", "2"),
        ("2026-03-02 — Completed 04-02-PLAN.md", "2"),
        ("2026-03-02 -- Completed plan 04-02: the CSV writer", "2"),
        ("Phase 4 Plan 02 complete", "2"),
        ("Plan 2 is done; plan 3 is next", "2"),
        ("Completed 04-01 and 04-03", "13"),
        ("Completed 04-01 through 04-03", "123"),
        ("Completed 04-01, 04-02 is next", "1"),
        ("Plans 04-01 and 04-02 verified by the plan checker", ""),
        ("Completed 04-02 (2 of 5 tasks)", ""),
        ("Completed 04-02 task 1", ""),
        ("Completed 04-02 (step 1 of 4)", ""),
        ("Completed 04-02 (RED phase only)", ""),
        ("Plans 04-01 through 04-03 done, ready to execute", ""),
        ("Completed 04-02 plan revision", ""),
        ("Finished 04-02 draft", ""),
        ("04-02 done, except for the migration", ""),
        ("Reverted completed 04-02", ""),
        ("Need 04-02 done before the demo", ""),
        ("04-02 is not complete", ""),
    ],
)
def test_only_a_plain_report_proves_a_plan_finished(line, plans):
    assert [one.plan for one in finished_in(line, parse_number("4"))] == list(map(parse_number, plans))


@pytest.mark.parametrize(
    "line",
    [
        "Blocked",
        "⛔ blocked on the bank",
        "Phase 4 is paused until Monday",
        "BLOCKED legal review",
        "HOLD — ask first",
        "Stopped: the data is corrupt",
        "Blocker: no keys",
        "Parked",
        "Waiting for the keys",
        "human_needed",
        "Verification failed",
        "gaps_found",
        "Plan 04-02 failed: the tests are red",
        "Executing — awaiting the keys",
        "Checkpoint: human-verify",
        "Pending security review",
        "Cannot proceed until the schema is approved",
        "Ready, but do not execute",
    ],
)
def test_a_hold_is_known_in_many_words(line):
    assert is_hold(line)


@pytest.mark.parametrize(
    "line",
    [
        "Completed 04-02-PLAN.md (paused subscriptions)",
        "Executing the blocked users list",
        "No longer blocked",
        "Unblocked",
        "12 passed, 0 failed",
        "Waiting for verification",
        "Awaiting next milestone",
    ],
)
def test_other_lines_are_no_hold(line):
    assert not is_hold(line)
