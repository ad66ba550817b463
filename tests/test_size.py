"""What is too large to merge, and what need not be read."""

import json

import pytest

from mow_merge import merge
from mow_merge.core.formats import json_lines

LOG = ".jit/events.jsonl"


def events(*numbers, **fields):
    return "".join(f"{json.dumps({'id': f'e{number}', **fields})}\n" for number in numbers)


@pytest.mark.parametrize(
    ("path", "theirs", "says"),
    [
        ("NOTES.md", "- a\n" * 100_001, "100,000 lines"),
        ("NOTES.md", "a" * 8_000_001, "8,000,000 characters"),
        ("log.jsonl", f"🚀{'a' * 200}\n" * 60_001, "60,000 lines, and is a long text with emoji"),
        ("list.json", json.dumps([1] * 150_002), "150,000 values"),
        ("list.yaml", "- a\n" * 80_001, "80,000 lines"),
        ("list.yaml", json.dumps([1] * 80_002), "80,000 values"),
    ],
    ids=["lines", "characters", "emoji", "json", "yaml", "flow"],
)
def test_a_version_past_its_formats_limit_is_a_conflict(path, theirs, says):
    [conflict] = merge("1\n", "2\n", theirs, path).conflicts
    assert conflict.reason == f"theirs has more than {says}"


@pytest.mark.parametrize("path", ["tasks.json", "tasks.yaml"])
def test_commas_in_prose_are_no_values(path):
    def text(**edits):
        return json.dumps({"details": "dig, " * 200_000, "a": 1, "b": 1} | edits)

    assert merge(text(), text(a=2), text(b=2), path).text == text(a=2, b=2)


def test_old_records_are_not_parsed_when_both_sides_appended(monkeypatch):
    parsed, parse = [], json_lines.parse
    monkeypatch.setattr(json_lines, "parse", lambda line: parsed.append(line) or parse(line))
    base = events(*range(100))
    assert merge(base, base + events(100), base + events(101), LOG).text == base + events(100, 101)
    assert set(parsed) == set(events(99, 100, 101).splitlines())


def test_a_new_record_with_an_old_id_has_the_whole_log_read(monkeypatch):
    base = events(1, 2, 3)
    versions = base, base + events(1, state="done"), base + events(1, note="late"), LOG
    result = merge(*versions)
    monkeypatch.setattr(json_lines.JsonLines, "untouched_start", lambda *_: 0)
    assert result == merge(*versions)
