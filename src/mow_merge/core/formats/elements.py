"""What tells the elements of an array apart, in any format that has arrays."""

from __future__ import annotations

from collections import Counter

from mow_merge.core.model.node import Identity, Node
from mow_merge.core.policy.file_policy import FilePolicy
from mow_merge.core.text.likeness import words


def identified(array: Node, policy: FilePolicy) -> Node:
    seen: Counter[str] = Counter()
    elements = [_by_content(one, policy, seen) or _with_key(one, policy) for one in array.children]
    keys = Counter(element.key for element in elements)
    # A key that repeats refers to something else, as the task of several log entries does.
    elements = [
        element._replace(key="", identity=Identity.NONE) if element.key and keys[element.key] > 1 else element
        for element in elements
    ]
    scalars = Counter(element.value for element in elements if element.kind.is_scalar)
    is_nested = any(element.kind.is_sequence for element in elements)
    # With a repeated value or a nested array, only the position says which element is which.
    return array.holding(elements)._replace(is_atomic=is_nested or any(n > 1 for n in scalars.values()))


def title_in(record: Node, policy: FilePolicy) -> str:
    titles = (member.content for member in record.children if member.name in policy.title_keys)
    return " ".join(words(next(titles, "")))


def _by_content(element: Node, policy: FilePolicy, seen: Counter[str]) -> Node | None:
    """Some programs number their records anew on each import, so those are known by what they say."""
    members = {member.name: member.content for member in element.children if member.kind.is_scalar}
    names = next((names for names in policy.id_keys if names[1:] and members.keys() >= set(names)), None)
    if names is None:
        return None
    said = ": ".join(members[name] for name in names)
    seen[said] += 1
    key = f"{said} ({seen[said]})" if seen[said] > 1 else said
    return element._replace(key=key, identity=Identity.ID, title=key)


def _with_key(element: Node, policy: FilePolicy) -> Node:
    if not element.kind.has_keys:
        prefix = next(filter(element.content.startswith, policy.unique_prefixes), "")
        return element._replace(key=prefix, identity=Identity.ID) if prefix else element
    members = {member.name: member.content for member in element.children if member.kind.is_scalar}
    name = next((name for name in (*policy.id_names, *policy.reference_keys) if name in members), None)
    if name is None:
        return element
    identity = Identity.ID if name in policy.id_names else Identity.LABEL
    return element._replace(key=f"{name} {members[name]}", identity=identity, title=title_in(element, policy))
