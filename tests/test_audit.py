import pytest

from support.edits import OURS, THEIRS, decision
from support.repo import STATE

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
