"""Arbitrary input: the readers give back every byte, and a merge never raises."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mow_merge import ConfigError, Policy, merge
from mow_merge.checks import find_all
from mow_merge.checks.project import Project
from mow_merge.core.config import policy_for
from mow_merge.core.envelope import opened
from mow_merge.core.formats import format_for
from mow_merge.core.markers import unmarked
from mow_merge.core.stamps import parse_stamp
from mow_merge.errors import Unmergeable
from mow_merge.files import decoded

PATHS = [".planning/STATE.md", ".planning/ROADMAP.md", ".jit/issues/1.json", ".jit/events.jsonl", "notes.txt"]
_FRAGMENTS = [
    *(
        "\n",
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        "  ",
        "\t",
        "\ufeff",
        "\x0c",
        "\x85",
        "\u2028",
        "\udcff",
        "\\",
    ),
    *(
        "---\n",
        "===\n",
        "# ",
        "## ",
        "- ",
        "* ",
        "1. ",
        "[ ] ",
        "[x] ",
        "> ",
        "```",
        "|",
        "|---|---|\n",
        "**",
        "_",
        ": ",
    ),
    *("<details>", "</details>", "<!--", "<<<<<<< a\n", "=======\n", ">>>>>>> b\n", "None", "word", "²", "٣"),
    *("Phase 4", "04-01", "REQ-1", "1/3", "50%", "v1.1", "Plans", "Status", "Progress", "Current Position"),
    *("completed_plans", "milestone", "Last updated", "2026-03-02", "T25:61", "+02:00", "9" * 30),
    *("{", "}", "[", "]", ",", '"', '"id":', '"ts":', "1e999", "null", '"\\ud800"'),
]
_SOUP = st.lists(st.sampled_from(_FRAGMENTS), max_size=40).map("".join)
TEXTS = _SOUP | st.binary(max_size=200).map(decoded)


@st.composite
def related_texts(draw):
    """Three versions with something in common, so that the merge has work to do."""
    base = draw(TEXTS)

    def spliced():
        start, end = sorted(draw(st.integers(0, len(base))) for _ in range(2))
        return base[:start] + draw(_SOUP) + base[end:]

    return base, spliced(), spliced()


def rewritten(text, path):
    format = format_for(path, policy_for(Policy(), path))
    return "".join(format.write(format.read(text)))


@pytest.mark.parametrize("path", PATHS)
@given(text=TEXTS.map(opened))
def test_reading_then_writing_gives_the_same_bytes(path, text):
    with suppress(Unmergeable):
        assert rewritten(text, path) == text


_SPACE = st.text(" \t\n", max_size=2)


@given(
    st.recursive(
        st.none() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    ),
    st.tuples(_SPACE, _SPACE, _SPACE, _SPACE),
    st.sampled_from([None, 0, 2, "\t"]),
    st.booleans(),
)
def test_json_keeps_any_layout(value, spaces, indent, escapes):
    separators = "{},{}".format(*spaces), "{2}:{3}".format(*spaces)
    text = f"{spaces[0]}{json.dumps(value, indent=indent, separators=separators, ensure_ascii=escapes)}\n"
    assert rewritten(text, "data.json") == text


@pytest.mark.parametrize("path", PATHS)
@given(texts=related_texts())
def test_a_merge_is_clean_or_marked(path, texts):
    result = merge(*texts, path)
    assert result.is_clean or "<<<<<<< ours" in result.text or opened(texts[1]) == opened(texts[2])


@given(TEXTS, TEXTS)
def test_check_takes_any_files(text, other):
    plan = {".planning/phases/04-x/04-01-PLAN.md": other, ".jit/index.json": other}
    findings = find_all(Project(dict.fromkeys(PATHS, text) | plan, Policy()))
    assert all(finding.message for finding in findings)


@given(TEXTS)
def test_the_small_readers_take_any_text(text):
    span, versions = parse_stamp(text), unmarked(text)
    assert span is None or not span.is_after(span)
    assert versions is None or "<<<<<<<" in text
    with suppress(ConfigError):
        Policy(text)
