"""YAML's limits, the causes that its conflicts name, and the checks on it."""

import pytest

from mow_merge import Policy, merge
from mow_merge.core.project.files import Project, find_all


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "cause"),
    [
        ("d: &d 1\ne: 1\n", "e: 1\n", "d: &d 1\ne: *d\n", "alias *d"),
        ("a: 1\n", "b: &x 1\na: 1\n", "a: 1\nc: &x 2\n", "anchor &x twice"),
        ("a: 1\n---\nb: 1\n", "a: 2\n---\nb: 1\n", "a: 3\n---\nb: 1\n", "several documents"),
        ("a: 1\n", "a: 1\na: 2\n", "a: 3\n", "key a twice"),
        ("a: 1\n", "a: [\n", "a: 3\n", "not valid YAML"),
        ("a: 1\n", f"a: {'[' * 150}{']' * 150}\n", "a: 3\n", "nested more than"),
    ],
    ids=range(6),
)
def test_a_conflict_names_its_cause(base, ours, theirs, cause):
    assert cause in merge(base, ours, theirs, "a.yaml").conflicts[0].reason


def test_an_alias_bomb_is_never_expanded():
    bomb = "l0: &l0 [x]\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}, *l{n}, *l{n}]\n" for n in range(60))
    assert merge(bomb, f"a: 1\n{bomb}", f"{bomb}b: 1\n", "a.yaml").text == f"a: 1\n{bomb}b: 1\n"


def test_the_deepest_nesting_allowed_merges():
    head = "".join(f"{' ' * n}k:\n" for n in range(99)).rstrip() + " "
    texts = (f"{head}{{a: {a}, b: {b}}}\n" for a, b in ((1, 1), (2, 1), (1, 2)))
    assert merge(*texts, "a.yaml").text == f"{head}{{a: 2, b: 2}}\n"


def test_two_stories_with_one_number_both_stay_and_are_reported():
    policy, base = Policy('profiles = ["bmad"]'), "development_status:\n  1-1-login: done\n"
    ours, theirs = f"{base}  1-2-cart: review\n", f"{base}  1-2-mail: backlog\n"
    text = merge(base, ours, theirs, "sprint-status.yaml", policy=policy).text
    assert text == f"{ours}  1-2-mail: backlog\n"
    findings = find_all(Project({"sprint-status.yaml": text}, policy))
    assert [one.code for one in findings] == ["duplicate-story"]


def test_check_finds_a_doubled_key():
    assert [one.code for one in find_all(Project({"a.yml": "a: 1\na: 2\n"}, Policy()))] == ["unparsable"]


def test_a_flow_list_with_comments_is_never_given_to_one_side():
    texts = (f"l: [ # all\n  a{more}]\n" for more in ("", ", b", ", c"))
    result = merge(*texts, "a.yaml", policy=Policy('[files."a.yaml"]\nrule = "append-union"'))
    assert "flow collection" in result.conflicts[0].reason
