"""Whether a file is still sound with a person's answer to one of its clashes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from mow_merge.core.answers import Answer, answered
from mow_merge.core.model.three import Side, Three
from mow_merge.core.policy.project_policy import ProjectPolicy
from mow_merge.core.project.files import Project, Severity
from mow_merge.core.project.syntax import syntax_findings
from mow_merge.core.text.markers import MARKER, Piece, settled
from mow_merge.core.verify.contradictions import new_contradictions
from mow_merge.errors import Unmergeable


def objection(
    pieces: Sequence[Piece], index: int, answer: Answer, path: str, policy: ProjectPolicy
) -> str | None:
    """What a written answer would break that neither side's text does. Open hunks count as ours."""
    piece = pieces[index]
    if isinstance(answer, Side) or isinstance(piece, str):
        return None
    if MARKER.search(answer.text):
        return "it still has conflict markers"

    def faults(one: Answer) -> dict[Hashable, str]:
        trial = [*pieces[:index], answered(piece, one), *pieces[index + 1 :]]
        return _faults(settled(trial, lambda hunk: hunk.ours), path, policy)

    found = faults(answer)
    known = {key for side in Side if found for key in faults(side)}
    return next((problem for key, problem in found.items() if key not in known), None)


def _faults(text: str, path: str, policy: ProjectPolicy) -> dict[Hashable, str]:
    project = Project({path: text}, policy)
    if damage := [one.message for one in syntax_findings(project) if one.severity is Severity.DAMAGE]:
        return {"syntax": damage[0]}
    try:
        root = project.read(path)
    except Unmergeable as error:
        return {"syntax": f"it {error}"}
    blank = root.holding(())
    found = new_contradictions(root, Three(blank, blank, blank), project.format(path))
    return {one.key: one.problem for one in found}
