"""Faults are put in behind the self-check, which must stop each one, also beside an unrelated conflict."""

import json
from typing import NamedTuple

import pytest

from mow_merge import Policy
from mow_merge.core import stages as pipeline
from mow_merge.core.formats.yaml_document import Yaml
from mow_merge.core.merge import merge_texts
from mow_merge.core.model.choice import Correction, Ruling, Take, Verdict, Write
from mow_merge.core.model.report import Action, Rule
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.errors import Unmergeable

FAILED = "the self-check failed: .*"
LOST, DOUBLED, MADE_UP = "be lost", "stand once too often", "be made up"
MISPLACED, MISORDERED = "be in the wrong place", "be out of order"


class Sample(NamedTuple):
    """A base and each side's edits to it. With a conflict, both sides also rewrite the word "draft"."""

    path: str
    base: str
    ours: dict[str, str]
    theirs: dict[str, str]

    def merged(self, has_conflict):
        texts = Three(
            self.base,
            edited(self.base, self.ours | ({"draft": "short"} if has_conflict else {})),
            edited(self.base, self.theirs | ({"draft": "long"} if has_conflict else {})),
        )
        return merge_texts(texts, self.path, policy_for(Policy(), self.path))


GOAL = "## Goal\n\nShip the exports.\n\n"
RISKS = "## Risks\n\n- Fonts are missing\n- Disk is small\n- Tests are slow\n\n"
MARKDOWN = Sample(
    ".planning/PROJECT.md",
    f"# Shop\n\nA draft summary.\n\n{GOAL}{RISKS}"
    "## Bugs\n\n**Open:**\n- Login loops\n\n**Resolved:**\n- Cart empties\n\n"
    "## Tasks\n\n- [ ] Write the parser\n- [ ] Buy a domain\n- Retire the fax\n\n"
    "## Owners\n\n| Property | Owner | Room |\n|---|---|---|\n| api | ann | far north wing |\n",
    {
        "- Login loops\n": "- Login loops\n- Search hangs\n",
        "- Fonts": "- Mail bounces\n- Fonts",
        "[ ] Write": "[x] Write",
        "ann": "bob",
    },
    {"are slow\n": "are slow\n- Keys expire\n", "- Retire the fax\n": "", "north": "south"},
)
DEPLOYS = MARKDOWN._replace(base=MARKDOWN.base.replace(" wing", " wing, prod to staging at -5"))
JSON = Sample(
    ".planning/config.json",
    json.dumps(
        {
            "summary": "draft",
            "build": {"jobs": 2, "cache": "disk", "shell": "sh"},
            "deploy": {"region": "eu", "jobs": 7, "tier": "free"},
            "steps": ["lint", "test", "pack", "ship"],
        },
        indent=2,
    )
    + "\n",
    {'"disk",': '"disk",\n    "color": true,', '"free"': '"paid"'},
    {'"eu"': '"us"'},
)
FIRST, SECOND, THIRD = (f'{{"id": "e{n}", "task": "t{n}", "by": "agent{n}"}}\n' for n in (1, 2, 3))
NEW = '{"id": "e4", "task": "t4", "by": "agent4"}\n'
JSON_LINES = Sample(
    ".planning/events.jsonl",
    '{"id": "e0", "summary": "draft"}\n' + FIRST + SECOND + THIRD,
    {THIRD: THIRD + NEW},
    {"agent2": "agent9"},
)
ROADMAP = Sample(
    ".planning/ROADMAP.md",
    "# Roadmap\n\nA draft summary.\n\n### Phase 1: Exports\n\n**Plans**: 0/3 plans complete\n\n"
    "Plans:\n- [ ] 01-01: CSV\n- [ ] 01-02: XML\n- [ ] 01-03: PDF\n",
    {"[ ] 01-01": "[x] 01-01", "0/3": "1/3"},
    {"[ ] 01-02": "[x] 01-02", "0/3": "1/3"},
)

beside_a_conflict_or_not = pytest.mark.parametrize("has_conflict", [False, True], ids=["clean", "conflicted"])


def edited(text, edits):
    for old, new in edits.items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def swapped(one, other):
    return {one: "\0", other: one, "\0": other}


def moved(line, behind):
    return {line: "", behind: behind + line}


def miswrite(monkeypatch, edits):
    """Edit the written result, outside any conflict."""
    whole_lines = pipeline.whole_lines

    def faulty(written):
        pieces = whole_lines(written)
        text = "\1".join(piece if isinstance(piece, str) else "" for piece in pieces)
        texts = edited(text, edits).split("\1")
        return [new if isinstance(old, str) else old for old, new in zip(pieces, texts, strict=True)]

    monkeypatch.setattr(pipeline, "whole_lines", faulty)


def misdecide(monkeypatch, text, fault):
    """Put the choices that `fault` returns in the place of the choice about `text`."""
    decide = pipeline.decide

    def faulty(choice):
        if any(node and text in node.text for node in choice.versions):
            return fault(choice)
        if choice.children is None:
            return [choice]
        return [choice._replace(children=tuple(new for old in choice.children for new in faulty(old)))]

    monkeypatch.setattr(pipeline, "decide", lambda *arguments: faulty(decide(*arguments))[0])


def taking(*sides, action=None):
    ruling = action and Ruling(action, Verdict(None, "a fault"))
    return lambda choice: [choice._replace(outcome=Take(sides), ruling=ruling)]


def rewording(old, new, action=None):
    def fault(choice):
        node = choice.kept[0]
        line = node._replace(text=node.text.replace(old, new), value=node.value.replace(old, new))
        return [
            choice._replace(outcome=Write(line), ruling=action and Ruling(action, Verdict(None, "a fault")))
        ]

    return fault


def with_cells_swapped(choice):
    [choice] = rewording("api", "\0")(choice)
    [choice] = rewording("bob", "api")(choice)
    return rewording("\0", "bob", Action.COMBINED)(choice)


def cases(faults):
    return [pytest.param(*fault, id=name) for name, fault in faults.items()]


@beside_a_conflict_or_not
@pytest.mark.parametrize("sample", [MARKDOWN, JSON, JSON_LINES, ROADMAP], ids=lambda sample: sample.path)
def test_a_sound_merge_passes(sample, has_conflict):
    assert len(sample.merged(has_conflict).conflicts) == has_conflict


WRITING_FAULTS = {
    "old line dropped": (MARKDOWN, {"- Disk is small\n": ""}, LOST),
    "our line dropped": (MARKDOWN, {"- Search hangs\n": ""}, LOST),
    "their line dropped": (MARKDOWN, {"- Keys expire\n": ""}, LOST),
    "combined row dropped": (MARKDOWN, {"| api | bob | far south wing |\n": ""}, LOST),
    "section dropped": (MARKDOWN, {GOAL: ""}, LOST),
    "heading dropped": (MARKDOWN, {"## Risks\n\n": ""}, LOST),
    "label dropped": (MARKDOWN, {"**Resolved:**\n": ""}, LOST),
    "old line doubled": (MARKDOWN, {"- Disk is small\n": "- Disk is small\n" * 2}, DOUBLED),
    "new line doubled": (MARKDOWN, {"- Keys expire\n": "- Keys expire\n" * 2}, DOUBLED),
    "section doubled": (MARKDOWN, {GOAL: GOAL * 2}, DOUBLED),
    "removed line revived": (MARKDOWN, {"a domain\n": "a domain\n- Retire the fax\n"}, DOUBLED),
    "sections reordered": (MARKDOWN, {GOAL: "", "## Bugs": GOAL + "## Bugs"}, MISORDERED),
    "items reordered": (MARKDOWN, swapped("Fonts are missing", "Disk is small"), MISORDERED),
    "new item put first": (MARKDOWN, moved("- Keys expire\n", "## Risks\n\n"), MISORDERED),
    "contents of sections swapped": (MARKDOWN, swapped("## Goal", "## Risks"), MISPLACED),
    "contents of labels swapped": (MARKDOWN, swapped("Login loops", "Cart empties"), MISPLACED),
    "item under another heading": (MARKDOWN, moved("- Keys expire\n", "a domain\n"), MISPLACED),
    "item under another label": (MARKDOWN, moved("- Search hangs\n", "Cart empties\n"), MISPLACED),
    "item under another item": (MARKDOWN, {"- Keys expire": "  - Keys expire"}, MISPLACED),
    "section under another section": (MARKDOWN, {"## Risks": "### Risks"}, ""),
    "line invented": (MARKDOWN, {"- Keys expire\n": "- Keys expire\n- Rent is due\n"}, MADE_UP),
    "cell invented": (MARKDOWN, {"bob": "eve"}, ""),
    "cells swapped": (MARKDOWN, swapped("bob", "far south wing"), ""),
    "tick invented": (MARKDOWN, {"[ ] Buy": "[x] Buy"}, ""),
    "tick lost": (MARKDOWN, {"[x] Write": "[ ] Write"}, LOST),
    "count too high": (ROADMAP, {"2/3": "3/3"}, ""),
    "count left stale": (ROADMAP, {"2/3": "1/3"}, "does not follow from"),
    "json key dropped": (JSON, {'    "color": true,\n': ""}, LOST),
    "json element dropped": (JSON, {'    "test",\n': ""}, LOST),
    "json key doubled": (JSON, {'"color": true,': '"color": true, "color": true,'}, ""),
    "json element doubled": (JSON, {'"test",': '"test", "test",'}, DOUBLED),
    "json elements reordered": (JSON, swapped('"test"', '"pack"'), MISORDERED),
    "json objects swapped": (JSON, swapped('"build"', '"deploy"'), MISPLACED),
    "json values swapped": (JSON, swapped('"jobs": 2', '"jobs": 7'), MISPLACED),
    "json key in another object": (JSON, moved('    "color": true,\n', '"us",\n'), MISPLACED),
    "json key invented": (JSON, {'"us",': '"us", "zone": 1,'}, MADE_UP),
    "json number changed": (JSON, {'"jobs": 7': '"jobs": 8'}, ""),
    "json type changed": (JSON, {'"jobs": 7': '"jobs": "7"'}, ""),
    "json edit undone": (JSON, {'"us"': '"eu"'}, ""),
    "json broken": (JSON, {'"us",': '"us"'}, "the result"),
    "old record dropped": (JSON_LINES, {FIRST: ""}, LOST),
    "new record dropped": (JSON_LINES, {NEW: ""}, LOST),
    "record doubled": (JSON_LINES, {NEW: NEW * 2}, DOUBLED),
    "records reordered": (JSON_LINES, swapped(FIRST, THIRD), MISORDERED),
    "values of records swapped": (JSON_LINES, swapped("agent9", "agent4"), ""),
    "record invented": (JSON_LINES, {NEW: NEW + '{"id": "e5"}\n'}, MADE_UP),
    "value in a record invented": (JSON_LINES, {"agent9": "agent7"}, ""),
    "record torn": (JSON_LINES, {'"agent4"}': '"age'}, ""),
}


@beside_a_conflict_or_not
@pytest.mark.parametrize(("sample", "edits", "problem"), cases(WRITING_FAULTS))
def test_a_fault_in_writing_is_caught(sample, edits, problem, has_conflict, monkeypatch):
    miswrite(monkeypatch, edits)
    with pytest.raises(Unmergeable, match=FAILED + problem):
        sample.merged(has_conflict)


ROW = "| api |"
DECIDING_FAULTS = {
    "choice left out": (MARKDOWN, "Keys expire", lambda _: [], LOST),
    "choice made twice": (MARKDOWN, "Keys expire", lambda choice: [choice, choice], DOUBLED),
    "line dropped without a ruling": (MARKDOWN, "Disk is", taking(), LOST),
    "removal undone without a ruling": (MARKDOWN, "the fax", taking(Side.OURS), DOUBLED),
    "side taken without a ruling": (MARKDOWN, ROW, taking(Side.OURS), LOST),
    "line written without a ruling": (MARKDOWN, "Keys expire", rewording("Keys", "Locks"), ""),
    "combining drops a line": (MARKDOWN, "Keys expire", taking(action=Action.COMBINED), LOST),
    "combining drops a section": (MARKDOWN, "## Goal", taking(action=Action.COMBINED), LOST),
    "combining drops a tick": (MARKDOWN, "the parser", taking(Side.THEIRS, action=Action.COMBINED), LOST),
    "combining drops an edit": (MARKDOWN, ROW, taking(Side.OURS, action=Action.COMBINED), ".*once too often"),
    "uniting drops an edit": (MARKDOWN, ROW, taking(Side.THEIRS, action=Action.UNITED), LOST),
    "combining loses a word": (MARKDOWN, ROW, rewording(" wing", "", Action.COMBINED), LOST),
    "combining invents a word": (MARKDOWN, ROW, rewording("wing", "wing two", Action.COMBINED), MADE_UP),
    "overriding invents a word": (MARKDOWN, ROW, rewording("wing", "tower", Action.OVERRODE), MADE_UP),
    "combining doubles a word": (MARKDOWN, ROW, rewording("wing", "wing wing", Action.COMBINED), ""),
    "combining revives a word": (MARKDOWN, ROW, rewording("south", "north south", Action.COMBINED), ""),
    "combining revives a line": (MARKDOWN, "the fax", taking(Side.OURS, action=Action.COMBINED), ""),
    "combining invents a sign": (MARKDOWN, ROW, rewording("bob", "!bob", Action.COMBINED), ""),
    "combining swaps two cells": (MARKDOWN, ROW, with_cells_swapped, ""),
    "overriding drops an untouched line": (MARKDOWN, "Disk is", taking(action=Action.OVERRODE), LOST),
    "overriding drops an untouched section": (MARKDOWN, "## Goal", taking(action=Action.OVERRODE), LOST),
    "overriding doubles an untouched line": (
        MARKDOWN,
        "Disk is",
        taking(*Side, action=Action.OVERRODE),
        DOUBLED,
    ),
    "override made twice": (
        MARKDOWN,
        "Disk is",
        lambda one: taking(Side.OURS, action=Action.OVERRODE)(one) * 2,
        DOUBLED,
    ),
    "overriding cuts an untouched line": (
        MARKDOWN,
        "Disk is",
        rewording(" small", "", Action.OVERRODE),
        LOST,
    ),
    "combining turns words round": (
        DEPLOYS,
        ROW,
        rewording("prod to staging", "staging to prod", Action.COMBINED),
        MISORDERED,
    ),
    "combining drops a minus": (DEPLOYS, ROW, rewording("-5", "5", Action.COMBINED), LOST),
    "json choice left out": (JSON, '"region"', lambda _: [], LOST),
    "json side taken without a ruling": (JSON, '"region"', taking(Side.OURS), ""),
    "json combining drops an edit": (
        JSON,
        '"region"',
        taking(Side.OURS, action=Action.COMBINED),
        ".*once too often",
    ),
    "json combining invents a value": (JSON, '"region"', rewording("us", "uk", Action.COMBINED), MADE_UP),
    "record left out": (JSON_LINES, '"e4"', lambda _: [], LOST),
    "combining drops a record": (JSON_LINES, '"e4"', taking(action=Action.COMBINED), LOST),
}


@beside_a_conflict_or_not
@pytest.mark.parametrize(("sample", "text", "fault", "problem"), cases(DECIDING_FAULTS))
def test_a_fault_in_deciding_is_caught(sample, text, fault, problem, has_conflict, monkeypatch):
    misdecide(monkeypatch, text, fault)
    with pytest.raises(Unmergeable, match=FAILED + problem):
        sample.merged(has_conflict)


@beside_a_conflict_or_not
def test_an_override_may_lose_words_because_it_is_logged(has_conflict, monkeypatch):
    misdecide(monkeypatch, ROW, taking(Side.OURS, action=Action.OVERRODE))
    decisions = MARKDOWN.merged(has_conflict).decisions
    assert any(one.action is Action.OVERRODE and "south wing" in str(one) for one in decisions)


@pytest.mark.parametrize("side", list(Side))
def test_a_line_lost_inside_a_conflict_is_caught(side, monkeypatch):
    whole_lines = pipeline.whole_lines

    def faulty(written):
        return [one if isinstance(one, str) else one._replace(**{side: ""}) for one in whole_lines(written)]

    monkeypatch.setattr(pipeline, "whole_lines", faulty)
    with pytest.raises(Unmergeable, match=FAILED + LOST):
        MARKDOWN.merged(has_conflict=True)


@beside_a_conflict_or_not
def test_a_correction_that_nothing_proves_is_caught(has_conflict, monkeypatch):
    derive = pipeline.derive

    def faulty(root, documents, format):
        derived = derive(root, documents, format)
        old = next(node for node in root.walk() if "Disk" in node.text)
        new = format.with_text(old, old.text.replace("small", "large"))
        correction = Correction((old.segment,), Rule.THREE_WAY, old, new, "a guess")
        return derived._replace(corrections=[correction])

    monkeypatch.setattr(pipeline, "derive", faulty)
    miswrite(monkeypatch, {"small": "large"})
    with pytest.raises(Unmergeable, match=FAILED + "does not follow from a guess"):
        MARKDOWN.merged(has_conflict)


def is_stopped(sample, has_conflict):
    """A contradiction becomes one more conflict, or else the whole merge is refused."""
    try:
        return len(sample.merged(has_conflict).conflicts) > has_conflict
    except Unmergeable:
        return True


@beside_a_conflict_or_not
def test_a_count_that_was_not_worked_out_anew_is_caught(has_conflict, monkeypatch):
    monkeypatch.setattr(pipeline, "derive", lambda root, *_: pipeline.Derived(root, [], []))
    assert is_stopped(ROADMAP, has_conflict)


@beside_a_conflict_or_not
def test_an_override_that_keeps_one_id_twice_is_caught(has_conflict, monkeypatch):
    misdecide(monkeypatch, "01-01", taking(*Side, action=Action.OVERRODE))
    assert is_stopped(ROADMAP, has_conflict)


SINGLE_THINGS = {
    "heading": ("## Sprint 4: Exports\n\n- Write CSV\n", "Exports", "Exports and imports"),
    "field": ("Trend: flat\n", "flat", "rising"),
    "claim": (
        "| Worktree | Phase | Status |\n|---|---|---|\n| wt-a | 1 | Pending |\n",
        "Pending",
        "Complete",
    ),
}


@beside_a_conflict_or_not
@pytest.mark.parametrize(("text", "old", "new"), cases(SINGLE_THINGS))
def test_an_override_that_keeps_one_thing_twice_is_caught(text, old, new, has_conflict, monkeypatch):
    base = f"# State\n\nA draft summary.\n\n## Notes\n\n- Hire\n\n{text}"
    sample = Sample(".planning/STATE.md", base, {old: new}, {"- Hire": "- Rest\n- Hire"})
    assert not is_stopped(sample, has_conflict)
    misdecide(monkeypatch, old, taking(*Side, action=Action.OVERRODE))
    assert is_stopped(sample, has_conflict)


def test_a_merge_of_yaml_by_line_is_checked_too(monkeypatch):
    base = "steps:\n  - run: a\n    on: x\n    by: m\nkeep: 1\n"
    sample = Sample("steps.yaml", base, {"run: a": "run: b"}, {"by: m": "by: n"})
    assert not sample.merged(has_conflict=False).conflicts
    by_line = Yaml.by_line
    monkeypatch.setattr(Yaml, "by_line", lambda *arguments: by_line(*arguments).replace("keep: 1\n", ""))
    assert sample.merged(has_conflict=False).conflicts
