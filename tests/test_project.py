"""Each file under fixtures/projects/ is the merge of a whole project; fixtures/README.md has the format."""

import tomllib

import pytest

from support.repo import PROJECT, edited

FOLDER = PROJECT / "fixtures/projects"
CASES = sorted(FOLDER.glob("*.toml"))
START = tomllib.loads((FOLDER / "start/invoices.toml").read_text())


def changed(tree, changes):
    tree = dict(tree)
    for path, change in changes.items():
        if change is False:
            tree = {name: text for name, text in tree.items() if not name.startswith(path)}
        elif isinstance(change, dict):
            old = change["from"]
            tree = {
                path + name[len(old) :] if name.startswith(old) else name: text for name, text in tree.items()
            }
        else:
            tree[path] = change if isinstance(change, str) else edited(tree[path], *change)
    return tree


def commit(repo, tree):
    repo.git("rm", "-rq", "--ignore-unmatch", ".planning")
    repo.commit({f".planning/{path}": text for path, text in tree.items()})


def diverged(repo, case):
    base = changed(START if case.get("project") else {}, case.get("base", {}))
    if "before" in case:
        commit(repo, changed(base, case["before"]))
    repo.write(".mow-merge.toml", case.get("config", ""))
    repo.mow("install", "--no-hooks")
    commit(repo, base)
    repo.git("switch", "--create", "feature")
    commit(repo, changed(base, case["theirs"]))
    repo.git("switch", "main")
    for side in ("earlier", "ours"):
        if side in case:
            commit(repo, changed(base, case[side]))


def assert_as_wanted(repo, case):
    for path, want in case.get("want", {}).items():
        assert (repo.path / ".planning" / path).exists() == (want is not False), path
        if isinstance(want, str):
            assert repo.read(f".planning/{path}") == want
        elif isinstance(want, dict):
            text = repo.read(f".planning/{path}")
            assert [part for part in want.get("once", []) if text.count(part) != 1] == [], text
            assert [part for part in want.get("never", []) if part in text] == [], text


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_the_project_comes_out_as_wanted(empty, file, how):
    case = tomllib.loads(file.read_text())
    diverged(empty, case)
    assert empty.mow("preview", "feature", status=None).returncode == case.get("stops", False)
    arguments = ("merge", "feature") if how == "merge" else ("rebase", "main", "feature")
    if empty.run("git", *arguments, status=None, env={"MOW_MERGE_LANDING": "1"}).returncode:
        empty.mow("resolve", status=int(case.get("stops", False)), env={"MOW_MERGE_LANDING": "1"})
        if case.get("stops"):
            return
        empty.git(how, "--continue")
    assert not case.get("stops")
    empty.mow("check", "--fix", "--commit", status=None)
    assert not empty.git("status", "--porcelain")
    assert_as_wanted(empty, case)
