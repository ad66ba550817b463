"""Whole projects, written as changes to the one in fixtures/projects/start/."""

import tomllib

from support.repo import PROJECT, edited

FOLDER = PROJECT / "fixtures/projects"
START = tomllib.loads((FOLDER / "start/invoices.toml").read_text())


def case_named(name):
    return tomllib.loads((FOLDER / f"{name}.toml").read_text())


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
