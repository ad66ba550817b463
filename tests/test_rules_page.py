"""Run every example in docs/rules.md.

The paragraph above a table names the file and the heading, and its section holds any config.
"""

import re

import pytest

from mow_merge import Policy, Rule, merge
from support.repo import PROJECT

PAGE = (PROJECT / "docs/rules.md").read_text()
TABLE = re.compile(r"(?P<above>.*)\n\n.*\| Base \| Ours \| Theirs \| Result \|\n.*\n(?P<rows>(?:\|.*\n)+)")
PLACE = re.compile(r" in `(?P<path>[^`]+\.\w+)`(?:, under `(?P<heading>#[^`]+)`)?")


def examples():
    for section in re.split(r"(?m)^#+ ", PAGE):
        config = "".join(re.findall(r"(?s)```toml\n(.*?)```", section))
        for table in TABLE.finditer(section):
            path, heading = PLACE.findall(table["above"])[-1]
            for row in table["rows"].splitlines():
                cells = row.strip("| ").split(" | ")[-4:]
                yield pytest.param(path, heading, config, cells, id=section.partition("\n")[0])


def text_of(heading, cell):
    return f"{heading}\n\n" * bool(heading) + "".join(f"{line.strip('`')}\n" for line in cell.split("<br>"))


@pytest.mark.parametrize(("path", "heading", "config", "cells"), list(examples()))
def test_the_example_is_true(path, heading, config, cells):
    base, ours, theirs, wanted = (text_of(heading, cell) for cell in cells)
    result = merge(base, ours, theirs, path, Policy(config))
    assert result.is_clean == (cells[-1] != "A conflict"), result.text
    if result.is_clean:
        # A table's cell cannot show blank lines.
        assert re.sub(r"\n+", "\n", result.text) == re.sub(r"\n+", "\n", wanted)


@pytest.mark.parametrize("rule", Rule)
def test_every_rule_has_an_example(rule):
    assert any(rule in example.id for example in examples())
