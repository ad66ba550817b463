"""Spec Kit's features through whole merges. The merges of one file are in fixtures/spec-kit/."""

import pytest

from mow_merge.core.text.names import path_matches
from mow_merge.profiles import signs_of

CONFIG = 'profiles = ["spec-kit"]\n'


def feature(name):
    pointer = f"<!-- SPECKIT START -->\nRead specs/{name}/plan.md\n<!-- SPECKIT END -->\n"
    return {
        f"specs/{name}/spec.md": f"# Specification\n\n**Feature Branch**: `{name}`\n",
        f"specs/{name}/contracts/api.yaml": f"feature: {name}\n",
        "CLAUDE.md": f"# Depot\n\nKeep changes small.\n\n{pointer}",
    }


@pytest.fixture
def kit(empty):
    empty.write(".mow-merge.toml", CONFIG)
    empty.mow("install", "--no-hooks")
    empty.commit(feature("001-scan"))
    return empty


def assert_renumbered(kit):
    assert kit.git("ls-files", "specs/*-print/*").split() == [
        "specs/003-print/contracts/api.yaml",
        "specs/003-print/spec.md",
    ]
    for path, text in (feature("002-weigh") | feature("003-print")).items():
        assert kit.read(path) == text
    kit.mow("check")


def test_check_reports_and_repairs_a_number_that_git_merged_twice(kit):
    kit.diverge(feature("002-weigh"), feature("002-print"))
    kit.git("merge", "feature")
    assert "doubled" in [one["code"] for one in kit.mow_json("check", status=1)["findings"]]
    kit.mow("check", "--fix", "--commit")
    assert_renumbered(kit)


def test_land_renumbers_the_branch(kit):
    kit.diverge(feature("002-weigh"), feature("002-print"))
    kit.git("switch", "feature")
    kit.mow("land")
    kit.git("switch", "main")
    assert_renumbered(kit)


def test_on_collision_conflict_leaves_the_folders_to_a_person(kit):
    kit.commit({".mow-merge.toml": f'{CONFIG}on-collision = "conflict"\n'})
    kit.diverge(feature("002-weigh"), feature("002-print"))
    kit.git("merge", "feature")
    kit.mow("check", "--fix", status=1)
    assert kit.git("status", "--porcelain") == ""


def test_folders_that_are_named_by_date_have_no_number(kit):
    kit.diverge(feature("20260504-080000-weigh"), feature("20260504-090000-print"))
    kit.git("merge", "feature")
    assert kit.mow_json("check")["findings"] == []


@pytest.mark.parametrize(
    ("path", "is_sign"),
    [("CLAUDE.md", False), ("specs/api.md", False), (".specify/memory/constitution.md", True)],
)
def test_only_its_own_files_show_spec_kit(path, is_sign):
    assert any(path_matches(pattern, path) for pattern in signs_of("spec-kit")) == is_sign


def test_a_bad_pattern_for_generated_text_is_refused(kit):
    kit.write(".mow-merge.toml", 'generated = { footer = "(" }\n')
    assert "generated.footer" in kit.mow("check", status=2).stderr


def test_a_new_file_follows_the_feature_that_the_branch_renumbered(kit):
    moved = dict.fromkeys(feature("001-scan")) | feature("001-print") | feature("002-scan")
    kit.diverge({"specs/001-scan/plan.md": "# Plan for 001-scan\n"}, moved)
    kit.git("switch", "feature")
    kit.mow("land")
    assert kit.git("ls-files", "specs/*/plan.md") == "specs/002-scan/plan.md"
    assert kit.read("specs/002-scan/plan.md") == "# Plan for 002-scan\n"


def test_a_stacked_branch_follows_a_feature_that_the_target_renumbered(kit):
    kit.diverge(feature("002-weigh"), feature("002-print"))
    kit.git("switch", "--create", "upper", "feature")
    kit.commit({"specs/001-scan/plan.md": "# Plan\n"})
    kit.git("switch", "feature")
    kit.mow("land")
    kit.git("switch", "main")
    kit.commit(dict.fromkeys(feature("001-scan")) | feature("004-scan") | feature("003-print"))
    kit.git("switch", "upper")
    kit.mow("land")
    assert kit.git("ls-files", "specs/*/plan.md") == "specs/004-scan/plan.md"
    assert kit.git("ls-files", "specs/*-print/spec.md") == "specs/003-print/spec.md"
