import pytest

from support.edits import OURS, THEIRS, decision
from support.repo import STATE, Repo
from support.system import url_of

ROADMAP, EVENTS = ".planning/ROADMAP.md", ".jit/events.jsonl"
DECISION = "- [Phase 04]: PDF fonts are embedded"


@pytest.fixture
def lossy(plain):
    """A merge that was settled by taking ours whole."""
    plain.commit({ROADMAP: "# Roadmap\n\n- [ ] 04-02: CSV\n- [ ] 04-03: PDF\n", EVENTS: ""})
    row = ("6min |\n", "6min |\n| Phase 04 P03 | 4min |\n")
    plain.diverge(
        {STATE: OURS, ROADMAP: [("[ ] 04-02", "[x] 04-02")], EVENTS: '{"id":"1"}\n'},
        {STATE: [*THEIRS, row], ROADMAP: [("[ ] 04-03", "[x] 04-03")], EVENTS: '{"id":"2"}\n'},
    )
    plain.git("merge", "--strategy=ours", "feature")
    return plain


def losses(repo):
    return {loss["text"]: loss["kind"] for loss in repo.mow_json("audit", status=None)["losses"]}


def test_it_lists_what_was_dropped_but_not_the_position(lossy):
    report = lossy.mow_json("audit", status=1)
    assert [report[name] for name in ("commits", "merges", "conflicts", "settled")] == [5, 1, 3, 3]
    assert {loss["commit"] for loss in report["losses"]} == {lossy.git("rev-parse", "HEAD")}
    assert losses(lossy) == {
        '{"id":"2"}': "record",
        "- [x] 04-03: PDF": "tick",
        "| Phase 04 P03 | 4min |": "row",
        DECISION: "item",
    }
    assert DECISION in lossy.mow("audit", status=1).stdout.splitlines()


@pytest.mark.parametrize(
    "files",
    [
        {STATE: decision("PDF fonts are embedded")},
        {STATE: decision("All PDF fonts are now embedded")},
        {".planning/STATE-ARCHIVE.md": f"{DECISION}\n"},
    ],
    ids=["pasted back", "reworded", "archived"],
)
def test_what_is_there_again_is_not_listed(lossy, files):
    lossy.commit(files)
    assert DECISION not in losses(lossy)
    assert len(losses(lossy)) == 3


def test_a_sound_merge_and_a_later_removal_lose_nothing(repo):
    repo.diverge({STATE: OURS}, {STATE: THEIRS})
    repo.git("merge", "feature")
    repo.commit({STATE: [(f"{DECISION}\n", "")]})
    assert repo.mow_json("audit")["losses"] == []


def test_a_repository_with_no_commit(empty):
    assert empty.mow_json("audit")["commits"] == 0


@pytest.mark.parametrize("path", [STATE, ".planning/STATE-ARCHIVE.md"])
@pytest.mark.parametrize(
    "entry", ["- [Phase 04]: The export is tested as far as plan {}", "- [Phase {}]: All exports are tested"]
)
def test_an_entry_with_another_number_is_another_entry(plain, entry, path):
    kept, lost = entry.format(12), entry.format(1)
    ours, theirs = ([("\n### Pending Todos", f"{line}\n\n### Pending Todos")] for line in (kept, lost))
    plain.diverge({path: ours if path == STATE else f"{kept}\n"}, {STATE: theirs})
    plain.git("merge", "--strategy=ours", "feature")
    assert losses(plain) == {lost: "item"}


def test_it_says_when_it_read_no_merges(plain):
    said = plain.mow("audit").stdout
    assert "found no merges" in said
    assert "Dropped" not in said


def test_all_reads_each_branch_once_and_judges_by_its_own_tip(lossy):
    lossy.commit({STATE: decision("PDF fonts are embedded")})
    lossy.git("branch", "copy")
    lossy.git("switch", "feature")
    assert lossy.mow_json("audit")["merges"] == 0
    report = lossy.mow_json("audit", "--all", status=1)
    assert (report["commits"], report["merges"], len(report["losses"])) == (6, 1, 3)


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0"])
def test_a_partial_clone_fetches_what_it_needs(lossy, tmp_path, option):
    lossy.git("config", "uploadpack.allowFilter", "true")
    lossy.git("clone", option, url_of(lossy.path), tmp_path / "partial")
    assert losses(Repo(tmp_path / "partial")) == losses(lossy) != {}


def test_placeholders_and_shipped_milestones_are_no_losses(plain):
    phase = "\n### Phase 2: Mail\n\n- [x] 02-01-PLAN.md - Queue the mail\n"
    ideas = "\n## Ideas\n\n- [ ] 09-01: TBD\n- [ ] TBD (promote with /gsd:review-backlog)\n- Dark mode\n"
    plain.commit({ROADMAP: "# Roadmap\n"})
    plain.diverge({ROADMAP: "# Roadmap\n\nIt has shipped.\n"}, {ROADMAP: f"# Roadmap\n{phase}{ideas}"})
    plain.git("merge", "--strategy=ours", "feature")
    assert len(losses(plain)) == 2
    plain.commit({".planning/milestones/v1.0-ROADMAP.md": "# Archive\n\n### Phase 2: Mail\n\nIt is done.\n"})
    assert list(losses(plain)) == ["- Dark mode"]
