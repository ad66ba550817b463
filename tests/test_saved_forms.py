"""Files as people and formatters save them merge like the clean file."""

import re
import subprocess

import mdformat
import pytest

from mow_merge import Policy, merge
from support.repo import PROJECT, STATE
from support.tools import NODE, PRETTIER, needs

CASES = {
    STATE: "state/two-plans-of-one-wave",
    ".planning/ROADMAP.md": "planning/ticks-are-recounted",
    ".planning/REQUIREMENTS.md": "planning/neighbouring-requirements",
}
ENVELOPES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: f"\ufeff{text}",
    "no final newline": lambda text: text.removesuffix("\n"),
    "trailing spaces": lambda text: re.sub(r"(?m)(?<=.)$", " ", text),
    "blank lines": lambda text: text.replace("\n\n", "\n\n\n") + "\n\n",
}
LAYOUTS = ENVELOPES | {
    "tabs": lambda text: re.sub(r"(?m)^(-|#+) ", "\\1\t", text).replace(" | ", "\t|\t"),
    "setext": lambda text: re.sub(
        r"(?m)^## (.*)", "\\1\n--------", re.sub(r"(?m)^# (.*)", "\\1\n====", text)
    ),
    "star bullets": lambda text: re.sub(r"(?m)^- ", "* ", text),
    "capital ticks": lambda text: text.replace("[x]", "[X]"),
    "mdformat": lambda text: mdformat.text(text, extensions={"gfm", "frontmatter"}),
}
SPELLINGS = {
    "upper-case headings": lambda text: re.sub(r"(?m)^#.*", lambda found: found[0].upper(), text),
    "lower-case labels": lambda text: re.sub(r"(?m)^[#*]*[A-Z][\w ]*:", lambda found: found[0].lower(), text),
    "emoji headings": lambda text: re.sub(r"(?m)^## ", "## 📌 ", text),
    "other scripts": lambda text: (
        text.replace("CSV", "表形式").replace("PDF", "ПДФ").replace("Exports", "صادرات")
    ),
}


def versions(path):
    return [
        (PROJECT / "fixtures" / CASES[path] / f"{name}.md").read_text()
        for name in ("base", "ours", "theirs", "expected")
    ]


def words(text):
    return re.findall(r"[^\W_]+", text.lower())


def assert_merges_as_if_clean(path, save, saved):
    *texts, expected = versions(path)
    result = merge(*(save(text) if number in saved else text for number, text in enumerate(texts)), path)
    assert result.is_clean
    assert words(result.text) == words(expected)
    assert result.text.count("\r\n") in (0, result.text.count("\n"))


@pytest.mark.parametrize("path", CASES)
@pytest.mark.parametrize("form", LAYOUTS)
def test_a_layout_on_any_side(path, form):
    for saved in ([0], [1], [2], [1, 2], [0, 1, 2]):
        assert_merges_as_if_clean(path, LAYOUTS[form], saved)


@needs(PRETTIER)
@pytest.mark.parametrize("path", CASES)
def test_one_side_rewritten_by_prettier(path):
    def prettier(text):
        command = [NODE, PRETTIER, "--parser=markdown"]
        return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout

    for saved in ([1], [2]):
        assert_merges_as_if_clean(path, prettier, saved)


@pytest.mark.parametrize("path", CASES)
@pytest.mark.parametrize("form", SPELLINGS)
def test_a_spelling_throughout(path, form):
    *texts, expected = map(SPELLINGS[form], versions(path))
    assert merge(*texts, path).text == expected


@pytest.mark.parametrize(
    "later",
    [
        "2026-03-02 11:00",
        "2026-03-02T06:00:00-05:00",
        "2026/03/03",
        "2026-3-3",
        "3 March 2026",
        "March 3, 2026",
        "Mar 2, 2026 1:00 PM",
        "Mon, 02 Mar 2026 11:00:00 GMT",
        "03.03.2026",
        "13/03/2026",
        "03/13/2026",
        "2026年3月3日",
        "1772449200000",
    ],
)
def test_a_date_in_any_spelling_is_compared_as_an_instant(later):
    def state(status, stamp):
        return f"## Current Position\n\nStatus: {status}\nLast activity: {stamp}\n"

    ours = state("Later", later)
    assert (
        merge(state("Ready", "2026-03-01"), ours, state("Earlier", "2026-03-02T10:00Z"), STATE).text == ours
    )


@pytest.mark.parametrize("form", ENVELOPES)
@pytest.mark.parametrize("case", ["clash-goes-to-the-later-nanosecond", "events-interleave-and-appear-once"])
def test_json_saved_another_way(form, case):
    folder = PROJECT / "fixtures/json" / case
    base, ours, theirs, expected = (
        next(folder.glob(f"{name}.*")) for name in ("base", "ours", "theirs", "expected")
    )
    path = f".jit/issues/1{base.suffix}"
    result = merge(base.read_text(), ours.read_text(), ENVELOPES[form](theirs.read_text()), path)
    assert words(result.text) == words(expected.read_text())


@pytest.mark.parametrize("save", [*ENVELOPES.values(), str.upper, lambda text: text.replace("-", "_")])
def test_a_config_saved_another_way(save):
    policy = Policy(save('on-tie = "ours"\n\n[files."state.md".sections]\n"pending todos" = "keep-ours"\n'))
    base = "## Status\n\nA\n\n## Pending Todos\n\n- a\n"
    ours = base.replace("A", "Ours")
    assert merge(base, ours, base.replace("A", "Theirs") + "- b\n", STATE, policy).text == ours
