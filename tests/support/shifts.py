"""A project of two phases, of which one side removes the first."""

from support.landing import decided

ROADMAP = ".planning/ROADMAP.md"
file = ".planning/phases/{0}-{1}/{0}-{2}.md".format


def phases(*titles):
    sections = (f"\n### Phase {n}: {one}\n\n**Goal**: {one} works\n" for n, one in enumerate(titles, 40))
    return f"# Roadmap\n\n## Phase Details\n{''.join(sections)}"


def start_on_two_phases(repo, tmp_path):
    repo.commit({ROADMAP: phases("Mail", "Maps"), file(41, "maps", "CONTEXT"): "# Maps\n", "app.py": "one\n"})
    repo.commit(decided("[Phase 41]: Draw by hand"))
    return repo.add_worktree(tmp_path / "work", "-b", "work")


def remove_mail(repo, *later):
    """As GSD does, this leaves the decisions as they are."""
    moved = {file(41, "maps", "CONTEXT"): None, file(40, "maps", "CONTEXT"): "# Maps\n"}
    return repo.commit({ROADMAP: phases("Maps", *later), **moved})
