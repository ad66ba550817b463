"""The places of a merged file that need an answer. They follow from the merge's inputs alone."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from mow_merge.core.merge import MAX_SIZE, outcome_of
from mow_merge.core.model.address import WHOLE_FILE, shortened
from mow_merge.core.model.report import Conflict
from mow_merge.core.model.three import Side, Three, or_empty
from mow_merge.core.outcome import Outcome
from mow_merge.core.policy.project_policy import ProjectPolicy, policy_for
from mow_merge.core.project.disputes import FileDispute
from mow_merge.core.project.files import Project
from mow_merge.core.project.merge import FileVersions, MergedFile, with_dispute
from mow_merge.core.text.markers import Hunk


class Extent(Enum):
    PASSAGE = auto()  # It is some lines, between markers.
    DOCUMENT = auto()  # It is two rival documents, between markers.
    FILE = auto()  # It has no markers, since it is about whether the file, or some entries of it, can stay.


class Clash(NamedTuple):
    path: str
    where: str
    reason: str
    extent: Extent
    texts: FileVersions  # Each side has what its answer leaves in this place. None is no file.
    number: int = 0  # This tells apart a file's clashes that read the same.
    cause: str = ""  # It takes one answer with the clashes that have the same cause.
    rival: str = ""  # This file or folder of the other side's has the same number, so only one can stay.

    @property
    def is_joint(self) -> bool:
        return bool(self.cause)

    @property
    def id(self) -> str:
        return short_hash(self.path, self.number, self.texts)

    @property
    def has_two_documents(self) -> bool:
        return self.extent is Extent.DOCUMENT or (None not in self.texts.sides and not is_text(self.texts))


def short_hash(*inputs: object) -> str:
    from hashlib import sha256  # It is slow to import, and a hook seldom gets as far as a clash.

    return sha256(json.dumps(inputs).encode()).hexdigest()[:8]


def is_text(versions: FileVersions) -> bool:
    return not any("\0" in text or len(text) > MAX_SIZE for text in versions if text)


def clashes_in(path: str, file: MergedFile, policy: ProjectPolicy) -> list[Clash]:
    """Passages come in the order of the outcome's hunks."""
    if not file.conflicts:
        return []
    outcome, dispute, reason = file.outcome, file.dispute, file.conflicts[0].reason
    if outcome and outcome.conflicts and is_text(file.versions):
        if outcome.is_whole:
            reason = with_dispute(outcome.conflicts[0].reason, dispute)
            return [Clash(path, WHOLE_FILE, reason, Extent.DOCUMENT, file.versions)]
        return list(_passages(path, outcome, dispute))
    texts = file.versions
    if dispute and file.text is not None and (dispute.entries or None not in texts.sides):
        texts = _with_and_without_entries(file, dispute, policy)
    rival = dispute.rival if dispute and None in texts.sides else ""
    return [Clash(path, WHOLE_FILE, reason, Extent.FILE, texts, cause=reason if dispute else "", rival=rival)]


def last_heading(text: str) -> str:
    """This names a place that the merge gave no address."""
    return next(map(shortened, reversed(re.findall(r"(?m)^#+ (.+)", text))), "")


def hunks_of(outcome: Outcome) -> list[Hunk]:
    return [piece for piece in outcome.pieces if not isinstance(piece, str)]


def _passages(path: str, outcome: Outcome, dispute: FileDispute | None) -> Iterator[Clash]:
    seen: Counter[Hunk] = Counter()
    heading = WHOLE_FILE
    for hunk in outcome.pieces:
        if isinstance(hunk, str):
            heading = last_heading(hunk) or heading
            continue
        seen[hunk] += 1
        within = [one for one in outcome.conflicts if _is_within(one, hunk)] or outcome.conflicts[:1]
        joint = [one for one in within if one.reason in outcome.joint_reasons]
        where, reason, *_ = first = (joint or within)[0]
        # Neighbouring lines share one pair of markers, so one answer decides on all of them.
        if others := [one for one in within if one.reason != first.reason and not (joint and one in joint)]:
            reason += f'; it also covers "{others[0].where}", where {others[0].reason}'
        where, texts = heading if where == WHOLE_FILE else where, Three[str | None](*hunk)
        yield Clash(
            path,
            where,
            with_dispute(reason, dispute),
            Extent.PASSAGE,
            texts,
            seen[hunk],
            first.reason if joint else "",
        )


def _is_within(conflict: Conflict, hunk: Hunk) -> bool:
    """A conflict's text is written without its neighbours, so a comma or a bullet may differ."""
    pairs = ((conflict.ours, hunk.ours), (conflict.theirs, hunk.theirs))
    return all(line.strip(" ,-*+.0123456789") in whole for own, whole in pairs for line in own.split("\n"))


def _with_and_without_entries(file: MergedFile, dispute: FileDispute, policy: ProjectPolicy) -> FileVersions:
    """Either answer keeps all that nobody disputes."""
    path, author, texts = dispute.path, dispute.author, Three(file.versions.base, file.text, file.text)
    own = author and file.versions.of(author)
    if not (author and own and dispute.entries):
        return texts
    if file.versions.of(author.other) is None and not file.versions.prevailing():
        return file.versions  # The other side removed the whole file.
    rest = or_empty(file.versions)._replace(**{author: dispute.without_entries(Project({path: own}, policy))})
    side: Side | None = rest.prevailing()
    without = (
        rest.of(side) if side else outcome_of(rest, path, policy_for(policy, path)).text_for(author.other)
    )
    return texts._replace(**{author.other: without if without.strip() else None})
