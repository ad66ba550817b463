"""A long made-up history, for timing `audit`."""

import subprocess

import workloads


def build(commits, merges):
    """Each merge conflicts in STATE.md, and is settled by taking ours whole."""
    path, state, _, _ = workloads.state(5000)
    stream = []

    def commit(file, text, *parents):
        mark = len(stream) + 1
        links = "".join(
            f"{word} :{parent}\n" for word, parent in zip(("from", "merge"), parents, strict=False)
        )
        stream.append(
            f"commit refs/heads/history\nmark :{mark}\ncommitter Bench <> {1_700_000_000 + mark} +0000\n"
            f"data 0\n{links}M 644 inline {file}\ndata {len(text)}\n{text}\n"
        )
        return mark

    def decided(text):
        return state.replace("\n\n## Session", f"\n- {text}\n\n## Session")

    tip = commit(path, state)
    while (number := len(stream)) < commits:
        if not merges or number % (commits // merges) != 1:
            tip = commit(f"src/{number % 20}/{number % 300}.py", str(number), tip)
        else:
            ours = decided(f"Ours chose option {number}")
            sides = commit(path, ours, tip), commit(path, decided(f"Theirs kept queue {number}"), tip)
            tip = commit(path, ours, *sides)
    subprocess.run(
        ["git", "fast-import", "--quiet", "--force"],
        input="".join(["reset refs/heads/history\n", *stream]),
        text=True,
        check=True,
    )
    subprocess.run(["git", "symbolic-ref", "HEAD", "refs/heads/history"], check=True)
