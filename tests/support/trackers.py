"""Merges of a tracker's one file, with its profile turned on."""


def diverged(repo, profile, path, base, ours, *theirs, config=""):
    repo.write(".mow-merge.toml", f'profiles = ["{profile}"]\n{config}')
    repo.mow("install", "--no-hooks")
    repo.commit({path: base})
    repo.git("switch", "--create", "feature")
    for text in theirs:
        repo.commit({path: text})
    repo.git("switch", "main")
    repo.commit({path: ours})


def settle(repo, how):
    """Run a merge or a rebase to its end, with `resolve` at each stop."""
    arguments = ("merge", "feature") if how == "merge" else ("rebase", "main", "feature")
    while repo.run("git", *arguments, status=None).returncode:
        assert repo.git("ls-files", "--unmerged")
        repo.mow("resolve")
        arguments = (how, "--continue")
    assert repo.mow_json("check")["findings"] == []
