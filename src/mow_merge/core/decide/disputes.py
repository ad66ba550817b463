"""Turn a contradiction in the merged document into a dispute about the choices that made it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from mow_merge.core.model.choice import Choice, Correction, Dispute
from mow_merge.core.model.node import digests
from mow_merge.core.model.statements import Contradiction


def disputing(
    root: Choice, contradictions: Iterable[Contradiction], corrections: Sequence[Correction]
) -> Choice:
    before = {correction.new.said: correction.old.said for correction in corrections}
    problems = {}
    for contradiction in contradictions:
        for node in contradiction.nodes:
            said = node.said
            for _ in corrections:
                said = before.get(said, said)
            problems[said] = contradiction.problem
    return _disputed(root, problems)


def _disputed(choice: Choice, problems: dict[str, str]) -> Choice:
    versions = digests(choice.versions)
    if isinstance(choice.outcome, Dispute) or versions.ours == versions.theirs:
        return choice
    lines = (line for node in choice.kept for line in (node.walk() if choice.children is None else [node]))
    if problem := next((problems[line.said] for line in lines if line.said in problems), None):
        return choice.disputed(problem, is_joint=True)
    if choice.children is None:
        return choice
    return choice._replace(children=tuple(_disputed(child, problems) for child in choice.children))
