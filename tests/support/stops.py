"""What the tests of questions share: a roadmap with three clashes, beside work that merges."""

import os
import shlex

from support.repo import PROGRAM

ROADMAP = ".planning/ROADMAP.md"
GOALS = ("Sign in", "Export data", "Send mail")
START = "# Roadmap\n\n## Ideas\n\n- Dark mode\n- Voice input\n\n## Risks\n\n- Tax rules change\n" + "".join(
    f"\n### Phase {number}: Part {number}\n\n**Goal**: {goal}\n**Owner**: Team {number}\n"
    for number, goal in enumerate(GOALS, 1)
)
OUR_LINE, THEIR_LINE, REMOVED_LINE = "- Offline maps", "- The bank may close its API", "- Voice input"
OURS = {ROADMAP: [*((goal, f"{goal} quickly") for goal in GOALS), (REMOVED_LINE, OUR_LINE)]}
THEIRS = {ROADMAP: [*((goal, f"{goal} safely") for goal in GOALS), ("change\n", f"change\n{THEIR_LINE}\n")]}


def questions(repo, command="resolve"):
    return repo.mow_json(command, status=1)["questions"]


def take(repo, question, answer, **options):
    return repo.mow("resolve", "--take", f"{question['id']}={answer}", **options)


def run_as_printed(repo, command):
    """There is no terminal, and no editor that works."""
    repo.git("config", "core.editor", "false")
    path = os.pathsep.join([str(PROGRAM.parent), (repo.env or os.environ)["PATH"]])
    return repo.run(*shlex.split(command), env={"PATH": path})


def settle_by_hand(repo, text, path=ROADMAP):
    """Put the text in place of the first pair of markers."""
    start, _, rest = repo.read(path).partition("<<<<<<<")
    repo.write(path, start + text + rest.partition(">>>>>>>")[2].partition("\n")[2])


def take_whole(repo, side="theirs"):
    repo.git("checkout", f"--{side}", ROADMAP)
    repo.git("add", ROADMAP)


def take_one_number(repo):
    """Each side adds a fourth phase, and rewords the first goal."""

    def work(name, how):
        phase = f"\n### Phase 4: {name}\n\n**Goal**: {name} works\n"
        folder = f".planning/phases/04-{name.lower()}/04-CONTEXT.md"
        return {ROADMAP: START.replace("Sign in", f"Sign in {how}") + phase, folder: f"# {name}\n"}

    repo.commit({ROADMAP: START})
    repo.diverge(work("Maps", "quickly"), work("Billing", "safely"))


def lost(repo):
    return "\n".join(one["lost"] for entry in repo.mow_json("log")["merges"] for one in entry["decisions"])


def assert_has_both_sides_work(text):
    assert (text.count(OUR_LINE), text.count(THEIR_LINE), text.count(REMOVED_LINE)) == (1, 1, 0)
    assert "<<<" not in text
