"""Read jit's JSON files, whatever shape they are in."""

from __future__ import annotations

from typing import Any, TypeVar

from mow_merge.core.formats.json_document import parse
from mow_merge.core.project.files import Project
from mow_merge.core.text.saved_form import opened
from mow_merge.errors import Unmergeable

Object = dict[str, Any]
Container = TypeVar("Container", list[Any], Object)


def issue_path(folder: str, id_: str) -> str:
    return f"{folder}/issues/{id_}.json"


def read_object(project: Project, path: str) -> Object:
    """Empty if the file does not parse, which another check reports."""
    try:
        value = parse(opened(project.texts.get(path, "")))
    except Unmergeable:
        return {}
    return value if isinstance(value, dict) else {}


def member(owner: Object, name: str, empty: Container) -> Container:
    value = owner.get(name)
    return value if isinstance(value, type(empty)) else empty


def names(owner: Object, name: str) -> list[str]:
    return [item for item in member(owner, name, []) if isinstance(item, str)]
