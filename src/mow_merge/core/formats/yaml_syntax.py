"""Ask a real parser whether a text is valid YAML. No object is ever constructed from it."""

from __future__ import annotations

from collections import Counter

import yaml


def yaml_problem(text: str) -> str | None:
    try:
        waiting = [yaml.compose(text, yaml.SafeLoader)]
    except (yaml.YAMLError, RecursionError):
        return "would not be valid YAML"
    seen = set()
    while waiting:
        node = waiting.pop()
        if id(node) in seen:  # An alias leads to a node for a second time.
            continue
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            names = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
            if doubled := [name for name, count in names.items() if count > 1]:
                return f"would have the key {doubled[0]} twice"
            waiting += (value for _, value in node.value)
        elif isinstance(node, yaml.SequenceNode):
            waiting += node.value
    return None
