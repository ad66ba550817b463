"""What `resolve` and `land` ask at a stop, and what the answers do."""

import json
import re

import pytest

from support.edits import position
from support.landing import with_worktrunk
from support.projects import case_named, diverged
from support.repo import PROJECT, STATE
from support.stops import (
    OURS,
    ROADMAP,
    START,
    THEIRS,
    assert_has_both_sides_work,
    lost,
    questions,
    run_as_printed,
    settle_by_hand,
    take,
)
from support.tools import needs_git, on_each_wt

REPORT = ".planning/phases/01-accounts/01-VERIFICATION.md"


@pytest.fixture(params=["with the driver", "without"])
def stopped(plain, request):
    if request.param == "with the driver":
        plain.mow("install", "--no-hooks")
    plain.commit({ROADMAP: START})
    plain.diverge(OURS, THEIRS)
    plain.git("merge", "feature", status=1)
    return plain


def test_the_questions_are_the_hunks_in_the_file(stopped):
    report = stopped.mow_json("resolve", status=1)
    lines = stopped.read(ROADMAP).split("\n")
    parts = [part for question in report["questions"] for part in question["parts"]]
    assert [part["line"] for part in parts] == [
        n for n, line in enumerate(lines, 1) if line.startswith("<<<")
    ]
    assert [one["theirs"] for one in report["files"][0]["conflicts"]] == [part["theirs"] for part in parts]
    first = report["questions"][0]
    assert (first["kind"], list(first["options"])) == ("text", ["ours", "theirs", "both"])
    assert [first["sides"][side]["branch"] for side in ("ours", "theirs")] == ["main", "feature"]
    assert [parts[0][name] for name in ("base", "ours")] == [
        "**Goal**: Sign in\n",
        "**Goal**: Sign in quickly\n",
    ]


def test_the_printed_commands_settle_it(stopped):
    printed = stopped.mow("resolve", status=1).stdout
    commands = re.findall(r"mow-merge (resolve --take \w+=theirs)", printed)
    for number, command in enumerate(commands, 1):
        stopped.mow(*command.split(), status=int(number < 3))
    run_as_printed(stopped, re.findall(r"`(.*)`", printed)[-1])
    assert stopped.git("show", f"HEAD:{ROADMAP}").count("safely") == 3
    assert_has_both_sides_work(stopped.read(ROADMAP))
    assert lost(stopped).count("quickly") == 3


def test_answers_and_edits_mix_and_no_id_changes(stopped):
    first, second, third = questions(stopped)
    settle_by_hand(stopped, "**Goal**: Sign in with one tap\n")
    take(stopped, third, "ours", status=1)
    assert [one["id"] for one in questions(stopped)] == [second["id"]]
    assert "answered or out of date" in take(stopped, first, "theirs", status=2).stderr
    stopped.mow("resolve", "--theirs")
    goals = re.findall(r"Goal\*\*: (.*)", stopped.git("show", f":{ROADMAP}"))
    assert goals == ["Sign in with one tap", "Export data safely", "Send mail quickly"]
    assert all(text in lost(stopped) for text in ("Sign in quickly", "Sign in safely", "Send mail safely"))


def test_an_edit_made_before_the_first_run_stays(stopped):
    settle_by_hand(stopped, "**Goal**: Sign in with one tap\n")
    stopped.mow("resolve", "--theirs")
    assert "with one tap" in stopped.read(ROADMAP)
    assert_has_both_sides_work(stopped.read(ROADMAP))


def test_a_rewording_between_the_markers_stays(stopped):
    first, *_ = questions(stopped)
    stopped.write(ROADMAP, stopped.read(ROADMAP).replace("Sign in safely", "Sign in by passkey"))
    take(stopped, first, "theirs", status=1)
    assert "passkey\n**Owner**" in stopped.read(ROADMAP)


@pytest.mark.parametrize("answer", ["0000=ours", "ours", "{}=mine"])
def test_a_bad_answer_changes_nothing(stopped, answer):
    first, second, _ = questions(stopped)
    before = stopped.read(ROADMAP)
    done = stopped.mow(
        "resolve", f"--take={second['id']}=ours", f"--take={answer.format(first['id'])}", status=2
    )
    assert len(done.stderr.splitlines()) == 1
    assert stopped.read(ROADMAP) == before


def test_an_answer_to_other_inputs_is_refused(stopped):
    first, *_ = questions(stopped)
    stopped.git("merge", "--abort")
    stopped.commit({ROADMAP: [("Sign in quickly", "Sign in twice")]})
    stopped.git("merge", "feature", status=1)
    take(stopped, first, "ours", status=2)


def test_both_is_refused_where_it_would_break_the_file(repo):
    path = ".planning/config.json"
    repo.commit({path: '{"mode": "a"}'})
    repo.diverge({path: '{"mode": "b"}'}, {path: '{"mode": "c"}'})
    repo.git("merge", "feature", status=1)
    [question] = questions(repo)
    assert list(question["options"]) == ["ours", "theirs"]
    assert "not valid JSON" in take(repo, question, "both", status=2).stderr


def report(author):
    return "# Verification\n\n## Findings\n\n" + "".join(f"- {author} checked part {n}\n" for n in range(90))


@pytest.mark.parametrize("answer", ["ours", "theirs", "both"])
def test_a_rival_report_is_taken_whole(repo, answer):
    repo.diverge({REPORT: report("One")}, {REPORT: report("Another")})
    repo.git("merge", "feature", status=1)
    [question] = questions(repo)
    assert question["kind"] == "document"
    assert len(json.dumps(question)) < 5000
    command = re.search(r"`mow-merge (.*)`", question["parts"][0]["theirs"])[1]
    assert "Another checked part 89" in repo.mow(*command.split()).stdout
    take(repo, question, answer)
    assert repo.read(REPORT) == report("Another" if answer == "theirs" else "One")
    aside = repo.git("ls-files", ".planning/set-aside").split()
    assert list(map(repo.read, aside)) == [report("Another")] * (answer == "both")
    assert answer == "both" or "checked part 89" in lost(repo)


def test_an_edit_of_a_rival_report_is_set_aside_with_it(repo):
    repo.diverge({REPORT: report("One")}, {REPORT: report("Another")})
    repo.git("merge", "feature", status=1)
    repo.write(REPORT, repo.read(REPORT).replace("Another checked part 7\n", "Another skipped part 7\n"))
    repo.mow("resolve", "--both")
    assert "skipped part 7" in repo.read(repo.git("ls-files", ".planning/set-aside"))


@pytest.mark.parametrize("start", ["cherry-pick", "merge --squash", "merge"])
def test_the_next_command_works_if_the_answer_leaves_nothing_to_commit(repo, start):
    repo.commit({ROADMAP: START})
    repo.diverge(OURS, {ROADMAP: [("Sign in", "Sign up")]})
    repo.git(*start.split(), "feature", status=1)
    run_as_printed(repo, repo.mow_json("resolve", "--ours")["next"])
    assert repo.mow_json("resolve")["next"] is None


@pytest.mark.parametrize(
    ("path", "base", "ours", "theirs"),
    [
        (".planning/notes.md", "- a\n", None, "- a\n- b\n"),
        (".planning/config.json", '{"a": 1}\n', '{"a": 2}\n', '{"a": 3,}\n'),
        (".planning/notes.md", "- a\n", "", "- a\n- b\n"),
        (".planning/sketch.png", "\0a\r\n", "\0b\r\n", "\0c\r\n"),
    ],
    ids=["deleted", "broken", "emptied", "binary"],
)
@pytest.mark.parametrize("answer", ["ours", "theirs"])
def test_a_file_that_cannot_be_merged_has_a_question(repo, path, base, ours, theirs, answer):
    repo.commit({path: base})
    repo.diverge({path: ours}, {path: theirs})
    repo.git("merge", "feature", status=1)
    [question] = questions(repo)
    assert question["parts"][0]["theirs"]
    take(repo, question, answer)
    text = repo.read(path) if (repo.path / path).exists() else None
    assert text == {"ours": ours, "theirs": theirs}[answer]
    assert not repo.git("diff", "--name-only")


STOPS = sorted(
    file.stem for file in (PROJECT / "fixtures/projects").glob("*.toml") if "stops = true" in file.read_text()
)


@needs_git(2, 38)
@pytest.mark.parametrize("answer", ["ours", "theirs"])
@pytest.mark.parametrize("name", STOPS)
def test_every_project_that_stops_lands_on_its_answers(empty, name, answer):
    diverged(empty, case_named(name))
    empty.git("switch", "feature")
    for _ in range(3):
        stop = empty.mow_json("land", status=None)
        if stop["obstacle"] is None:
            break
        assert stop["questions"], stop
        empty.mow("resolve", *(f"--take={one['id']}={answer}" for one in stop["questions"]))
    assert stop["commit"] == empty.git("rev-parse", "main")
    assert [
        one for one in empty.mow_json("check", status=None)["findings"] if one["severity"] == "damage"
    ] == []


def milestone(version, name, day):
    front = f'---\nmilestone: {version}\nlast_updated: "2026-03-{day}T09:00:00Z"\n---\n\n'
    place = f"## Current Position\n\nPhase: 3 ({name})\nStatus: Ready to execute\n\n"
    phase = f"### Phase 3: {name}\n\n**Goal**: {name}\n"
    return {
        STATE: f"{front}# Project State\n\n{place}## Decisions\n\n- Do {name}\n",
        ROADMAP: f"# Roadmap: {version} {name}\n\n## Milestone {version}\n\n{phase}",
        f".planning/phases/03-{name.lower()}/03-01-PLAN.md": f"# Build {name}\n",
    }


@pytest.mark.parametrize(
    ("answer", "winner", "loser"), [("ours", "Mail", "Maps"), ("theirs", "Maps", "Mail")]
)
def test_one_answer_governs_a_milestone_in_every_file(repo, answer, winner, loser):
    repo.commit(
        {path: text for path, text in milestone("v1.0", "Start", "01").items() if "phases" not in path}
    )
    repo.diverge(milestone("v1.1", "Mail", "05"), milestone("v2.0", "Maps", "03"))
    repo.git("merge", "feature", status=1)
    [question] = questions(repo)
    assert (question["kind"], question["sides"]["theirs"]["milestone"]) == ("milestone", "v2.0")
    take(repo, question, answer)
    state = repo.git("show", f":{STATE}")
    assert f"Phase: 3 ({winner})" in state
    assert f"milestone: {question['sides'][answer]['milestone']}" in state
    assert all(f"- Do {name}" in state for name in (winner, loser))
    assert loser not in repo.read(ROADMAP) + repo.git("ls-files", ".planning/phases").title()
    assert repo.read(repo.git("ls-files", ".planning/set-aside")) == f"# Build {loser}\n"
    assert repo.mow_json("check", "--staged")["findings"] == []


@pytest.fixture
def rivals(repo):
    """The branch opens its milestone in one commit, and goes on with the roadmap in the next."""
    repo.commit(
        {path: text for path, text in milestone("v1.0", "Start", "01").items() if "phases" not in path}
    )
    repo.diverge(milestone("v1.1", "Mail", "05"), milestone("v2.0", "Maps", "03"))
    repo.git("switch", "feature")
    repo.commit({ROADMAP: [("**Goal**: Maps", "**Goal**: Maps that work offline")]})
    return repo


def test_a_landing_asks_about_a_milestone_once(rivals):
    [question] = questions(rivals, "land")
    take(rivals, question, "ours")
    rivals.mow("land")
    assert "Maps" not in rivals.git("show", f"main:{ROADMAP}")
    assert "work offline" in lost(rivals)


@pytest.mark.parametrize("answer", ["ours", "theirs", "both"])
def test_later_work_in_a_folder_that_was_set_aside_follows_it(rivals, answer):
    folder = ".planning/phases/03-maps"
    rivals.commit({f"{folder}/03-01-SUMMARY.md": "# Built Maps\n"})
    rivals.commit({f"{folder}/03-01-PLAN.md": "# Build Maps\n\nAsk for a licence.\n"})
    [question] = questions(rivals, "land")
    take(rivals, question, answer)
    rivals.mow("land")
    place = folder if answer == "theirs" else ".planning/set-aside/feature/phases/03-maps"
    suffix = "" if answer == "theirs" else ".txt"
    assert "licence" in rivals.read(f"{place}/03-01-PLAN.md{suffix}")
    assert rivals.read(f"{place}/03-01-SUMMARY.md{suffix}") == "# Built Maps\n"
    assert "by hand" not in rivals.mow("log").stdout


@pytest.mark.parametrize("remedy", ["--restore", "--accept"])
def test_a_later_commit_does_not_blend_the_losing_document_in_unasked(rivals, remedy):
    rivals.git("reset", "--hard", "HEAD^")
    rivals.commit({ROADMAP: f"{rivals.read(ROADMAP)}\n### Phase 4: Routes\n\n**Goal**: Routes\n"})
    [question] = questions(rivals, "land")
    take(rivals, question, "ours")
    assert "### Phase 4: Routes" in rivals.mow_json("land", status=1)["losses"][0]["returned"]
    run_as_printed(rivals, rivals.mow_json("resolve", remedy)["next"])
    assert ("Routes" in rivals.git("show", f"main:{ROADMAP}")) == (remedy == "--accept")
    assert ("Routes" in lost(rivals)) == (remedy == "--restore")


def test_a_line_of_the_losing_document_may_be_copied_by_hand(rivals):
    rivals.git("reset", "--hard", "HEAD^")
    [question] = questions(rivals, "land")
    take(rivals, question, "ours")
    rivals.write(ROADMAP, f"{rivals.read(ROADMAP)}\n## Milestone v2.0\n")
    rivals.mow("land")
    assert "## Milestone v2.0" in rivals.git("show", f"main:{ROADMAP}")


def test_an_abort_gives_up_the_answers(rivals):
    [question] = questions(rivals, "land")
    take(rivals, question, "ours")
    rivals.git("rebase", "--abort")
    assert questions(rivals, "land") == [question]


def test_neither_an_edit_nor_a_path_gets_round_a_rival_folder(rivals):
    rivals.git("switch", "main")
    rivals.git("merge", "feature", status=1)
    assert rivals.mow_json("resolve", "--ours", ROADMAP)["next"] == "mow-merge resolve"
    rivals.write(".planning/phases/03-maps/03-01-PLAN.md", "# Build Maps\n\nAsk for a licence.\n")
    rivals.mow("resolve", status=1)
    rivals.mow("resolve", "--ours")
    assert "licence" in rivals.read(rivals.git("ls-files", ".planning/set-aside"))


def test_both_keeps_one_milestone_in_place_and_the_other_aside(repo):
    start = {".planning/PROJECT.md": "# Shop\n\nWe are starting.\n", **milestone("v1.0", "Start", "01")}
    repo.commit({path: text for path, text in start.items() if "phases" not in path})
    repo.diverge(
        milestone("v1.1", "Mail", "05") | {".planning/PROJECT.md": [("starting", "sending mail")]},
        milestone("v2.0", "Maps", "03") | {".planning/PROJECT.md": [("starting", "drawing maps")]},
    )
    repo.git("merge", "feature", status=1)
    repo.mow("resolve", "--both")
    assert repo.read(".planning/PROJECT.md") == "# Shop\n\nWe are sending mail.\n"
    assert "drawing maps" in repo.read(".planning/set-aside/feature/PROJECT.md.txt")
    assert "Nothing to resolve" in repo.mow("resolve").stdout


@pytest.mark.parametrize(
    ("answer", "left"), [("ours", ["maps"]), ("theirs", ["mail"]), ("both", ["mail", "maps"])]
)
def test_two_files_with_one_number_are_asked_about_before_the_rebase(repo, agent, answer, left):
    repo.commit({".planning/seeds/SEED-002-maps.md": "# Maps\n"})
    before = agent.commit({".planning/seeds/SEED-002-mail.md": "# Mail\n"})
    [question] = questions(agent, "land")
    take(agent, question, answer)
    assert agent.git("rev-parse", "HEAD") == before
    agent.mow("land")
    assert re.findall(r"\.planning/seeds/SEED-002-(\w+)", repo.git("ls-files")) == left
    assert repo.git("ls-files").count("SEED-002") == 2


def test_an_edit_that_git_carried_into_another_document_is_asked_about(repo):
    old, new = ".planning/brief.md", ".planning/tasks/other.md"
    repo.commit({old: "".join(f"- Step {number} of the work\n" for number in range(10))})
    moved = repo.read(old).replace("Step 0", "First").replace("Step 5", "Then").replace("Step 9", "Last")
    repo.diverge({old: None, new: moved}, {old: [("Step 0 of the work", "Ask the bank first")]})
    repo.git("merge", "feature", status=1)
    repo.mow("resolve", status=1)
    repo.mow("resolve", "--theirs")
    assert repo.git("grep", "--cached", "Ask the bank")


def test_a_count_follows_the_answer(repo):
    path, table = (
        ".planning/SECURITY.md",
        "\n| Threat | Status |\n|---|---|\n| T-01 | open |\n| T-02 | open |\n",
    )
    repo.commit({path: f"---\nthreats_open: 2\n---\n\n# Security\n{table}"})
    repo.diverge(
        {path: [("T-01 | open", "T-01 | closed"), ("open: 2", "open: 1")]},
        {
            path: [
                ("T-01 | open", "T-01 | accepted"),
                ("T-02 | open", "T-02 | closed"),
                ("open: 2", "open: 0"),
            ]
        },
    )
    repo.git("merge", "feature", status=1)
    repo.write(path, "---\nthreats_open: 0\n---\n\n# Security\n" + table.replace("02 | open", "02 | closed"))
    repo.mow("resolve")
    assert "threats_open: 1" in repo.git("show", f":{path}")


def test_the_position_is_true_after_an_answer(empty):
    ours = {"STATE.md": [("1 of 3", "2 of 3"), ("in cents", "in euros")]}
    ours["phases/01-accounts/01-01-SUMMARY.md"] = "# Done\n"
    diverged(empty, {"project": True, "ours": ours, "theirs": {"STATE.md": [("in cents", "in pence")]}})
    empty.git("merge", "feature", status=1)
    empty.git("checkout", "--theirs", STATE)
    empty.mow("resolve", "--accept")
    assert "Plan: 2 of 3" in empty.git("show", f":{STATE}")
    assert "Nothing to resolve" in empty.mow("resolve").stdout


@pytest.fixture
def work(repo, agent):
    repo.commit({ROADMAP: START})
    agent.git("rebase", "main")
    agent.commit(THEIRS | {STATE: position("11:00", "Writing PDF")})
    repo.commit(OURS | {STATE: position("10:00", "Writing CSV")})
    return agent


def test_a_landing_asks_what_resolve_asks_and_reports_its_overrides(repo, work):
    stop = work.mow_json("land", "main", status=1)
    asked = work.mow_json("resolve", status=1)
    assert (
        (stop["questions"], stop["next"])
        == (asked["questions"], "mow-merge land main")
        == (asked["questions"], asked["next"])
    )
    assert stop["questions"][0]["sides"]["theirs"]["branch"] == "work"
    assert questions(work, "land") == stop["questions"]
    work.mow("resolve", "--ours")
    done = work.mow_json("land")
    assert (done["questions"], done["next"]) == ([], None)
    assert [one["lost"] for one in done["overridden"]][:2] == [
        "Status: Writing CSV",
        "**Goal**: Sign in safely\n",
    ]


def test_a_summary_leaves_out_an_attempt_that_was_aborted(repo, work):
    work.mow("land", status=1)
    work.mow("resolve", "--ours")
    work.git("rebase", "--abort")
    work.mow("land", status=1)
    work.mow("resolve", "--theirs")
    assert {one["winner"] for one in work.mow_json("land")["overridden"]} == {"theirs"}


@on_each_wt
def test_the_next_command_needs_no_terminal_under_worktrunk(repo, work, wt):
    with_worktrunk(repo, work, wt)
    work.mow("land", status=1)
    run_as_printed(work, work.mow_json("resolve", "--theirs")["next"])
    assert_has_both_sides_work(repo.read(ROADMAP))


@on_each_wt
def test_the_paragraph_for_agents_needs_no_terminal_under_worktrunk(repo, agent, wt):
    with_worktrunk(repo, agent, wt)
    paragraph = (PROJECT / "docs/guide.md").read_text().partition("```markdown")[2]
    run_as_printed(agent, re.search(r"`(mow-merge land[^`]*)`", paragraph)[1])
    assert "Use queues" in repo.read()
