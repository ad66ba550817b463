"""Arbitrary input: the readers give back every byte, and a merge never raises."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mow_merge import ConfigError, Policy, merge
from mow_merge.core.formats import format_for
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.project.files import Project, find_all
from mow_merge.core.text.markers import unmarked
from mow_merge.core.text.saved_form import opened
from mow_merge.core.text.stamps import parse_stamp
from mow_merge.errors import Unmergeable
from mow_merge.files import decoded

PATHS = [
    ".planning/STATE.md",
    ".planning/ROADMAP.md",
    ".jit/issues/1.json",
    ".jit/events.jsonl",
    "notes.txt",
    "a.yaml",
]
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
    *("a: ", "b:\n", "  c: ", "&x ", "*x", "!t ", "<<: ", "? ", "|+\n", ">-\n", "...\n", "'", " # c"),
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


@given(
    st.dictionaries(
        st.text("ab1 :#", min_size=1, max_size=4),
        st.recursive(
            st.none() | st.integers() | st.text("aé #:-,'\n"),
            lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("abc"), inner),
        ),
    ),
    st.sampled_from([None, True, False]),
    st.sampled_from([None, '"', "|", ">"]),
    st.integers(2, 5),
)
def test_yaml_keeps_any_layout(value, flow, style, indent):
    text = yaml.safe_dump(
        value, default_flow_style=flow, default_style=style, indent=indent, allow_unicode=True
    )
    assert rewritten(text, "data.yaml") == text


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
    parse_stamp(text)
    assert unmarked(text) is None or "<<<<<<<" in text
    with suppress(ConfigError):
        Policy(text)


# Unix time has ten digits throughout these years.
_INSTANTS = st.integers(10**9, 4 * 10**9).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
_ZONES = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
# Small steps cross the ends of minutes, hours and days, where a wrong carry would show.
_STEPS = (st.integers(1, 100_000) | st.integers(1, 10**9)).map(lambda seconds: timedelta(seconds=seconds))


def spellings(instant, zone):
    local, seconds = instant.astimezone(zone), int(instant.timestamp())
    return [
        f"{instant:%Y-%m-%dT%H:%M:%SZ}",
        f'"{instant:%Y-%m-%dT%H:%M:%S}.000Z"',
        f"{instant:%Y-%m-%d %H:%M:%S} - finished the export, due 2020-01-01",
        f"{instant:%Y/%m/%d %H:%M:%S} UTC",
        f"{instant:%d.%m.%Y %H:%M:%S}",
        f"{instant:%B %d, %Y at %I:%M:%S %p}",
        f"{instant:%a %b %d %H:%M:%S UTC %Y}",
        # On Windows, strftime takes only the characters of the code page.
        "{0:%Y}年{0:%m}月{0:%d}日 {0:%H:%M:%S} JST".format(instant + timedelta(hours=9)),
        f"{instant - timedelta(hours=8):%Y-%m-%d %H:%M:%S} PST",
        local.isoformat(),
        f"{local:%Y-%m-%d %H:%M:%S %z}",
        f"{local:%a, %d %b %Y %H:%M:%S %z}",
        f"{seconds}",
        f"{seconds}000",
    ]


@given(_INSTANTS, _ZONES)
def test_every_spelling_of_an_instant_is_the_same_span(instant, zone):
    span = parse_stamp(instant.isoformat())
    assert span is not None
    for text in spellings(instant, zone):
        assert parse_stamp(text) == span, text


@given(_INSTANTS, _STEPS, _ZONES, _ZONES)
def test_stamps_keep_their_order_across_zones(instant, step, zone, other_zone):
    earlier = parse_stamp(instant.astimezone(zone).isoformat())
    later = parse_stamp((instant + step).astimezone(other_zone).isoformat())
    assert later.is_after(earlier)
    assert not earlier.is_after(later)


@given(_INSTANTS)
def test_a_bare_date_ties_with_any_time_that_day_and_no_other(instant):
    midnight, day = instant.replace(hour=0, minute=0, second=0), parse_stamp(f"{instant:%Y-%m-%d}")
    tomorrow, tick = midnight + timedelta(days=1), timedelta(microseconds=1)
    for time in (midnight - tick, midnight, instant, tomorrow - tick, tomorrow):
        span = parse_stamp(time.isoformat())
        assert (day.is_after(span), span.is_after(day)) == (time < midnight, time >= tomorrow)
