from support.repo import STATE


def test_each_section_has_its_rule_and_source(plain):
    plain.write(
        ".mow-merge.toml", '[files."STATE.md".sections]\n"project *" = "keep-ours"\nDecisons = "manual"\n'
    )
    report = plain.mow_json("rules", "STATE.md", cwd=".planning")
    rules = {one["where"]: (one["rule"], one["source"], one["pattern"]) for one in report["rules"]}
    assert report["path"] == STATE
    assert rules["Project Reference"] == ("keep-ours", ".mow-merge.toml", "project *")
    assert rules["Current Position"] == ("last-write-wins", "built-in", "Current Position*")
    assert rules["Performance Metrics"] == ("append-union", "built-in", "STATE.md")
    assert report["warnings"] == ['"Decisons" in .mow-merge.toml matches nothing in this file']


def test_json_keys_stand_once_and_no_repository_is_needed(outside):
    outside.write(".mow-merge.toml", '[files."a.json".keys]\n"tasks.owner" = "manual"\n')
    outside.write("a.json", '{"tasks": [{"id": 1, "owner": "a"}, {"id": 2, "owner": "b"}]}')
    rules = [(one["where"], one["rule"]) for one in outside.mow_json("rules", "a.json")["rules"]]
    assert rules[1:] == [("tasks", "three-way"), ("tasks.id", "three-way"), ("tasks.owner", "manual")]


def test_a_file_that_git_would_not_send(plain):
    plain.write("README.md", "# Read me\n")
    assert "no state file" in plain.mow("rules", "README.md").stdout


def test_an_unknown_path(plain):
    assert plain.mow("rules", "gone.md", status=2).stderr == "mow-merge: gone.md: No such file or directory\n"
