"""Find a story number that two stories share. Both stay, since the epics' prose refers to them by number."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.text.patterns import regex

# A story that was split has a letter, as in "2-6a-export".
_STORY = regex(r"(\d+-\d+[a-z]?)-.")


def story_findings(project: Project) -> Iterator[Finding]:
    for path in project.changed_files("**/sprint-status.yaml"):
        root = project.tree(path)
        stories = defaultdict(list)
        for board in (node for node in root.walk() if node.name == "development_status") if root else ():
            for story in board.children:
                if found := _STORY.match(story.name):
                    stories[found[1]].append(story.name)
        for number, names in stories.items():
            if len(names) > 1:
                message = f"story {number} is given to {' and '.join(names)}; renumber one, in its epic too"
                yield Finding(path, Severity.DAMAGE, "duplicate-story", message)
