"""Conflict markers, and files that do not parse. A parser is imported only if a file needs it."""

from __future__ import annotations

from collections.abc import Iterator

from mow_merge.core.project.files import Finding, Project, Severity
from mow_merge.core.text.markers import first_marker
from mow_merge.core.text.saved_form import opened
from mow_merge.errors import Unmergeable


def syntax_findings(project: Project) -> Iterator[Finding]:
    for path in project.changed_files():
        text = project.texts[path]
        marker = first_marker(text)
        if marker and marker.may_be_example:
            message = (
                f"line {marker.line} has a conflict marker in a code block; indent it if it is an example"
            )
            yield Finding(path, Severity.WARNING, "markers", message)
        elif marker:
            yield Finding(path, Severity.DAMAGE, "markers", f"line {marker.line} has a conflict marker")
        else:
            problems = _parse_problems(path, opened(text))
            yield from (Finding(path, Severity.DAMAGE, "unparsable", problem) for problem in problems)


def _parse_problems(path: str, text: str) -> Iterator[str]:
    extension = path.rpartition(".")[2].lower()
    documents = {"it": text} if extension == "json" else {}
    if extension in ("jsonl", "ndjson"):
        documents = {
            f"line {number}": line for number, line in enumerate(text.split("\n"), 1) if line.strip()
        }
    if "\0" in text:
        yield "it is binary or UTF-16"
        return
    if extension == "toml" and (problem := _toml_problem(text)):
        yield problem
    if extension in ("yaml", "yml"):
        from mow_merge.core.formats.yaml_syntax import documents_in

        try:
            documents_in(text)
        except Unmergeable as error:
            yield f"it {error}"
    for name, document in documents.items():
        from mow_merge.core.formats.json_document import parse

        try:
            parse(document)
        except Unmergeable as error:
            yield f"{name} {error}"


def _toml_problem(text: str) -> str | None:
    import tomllib

    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return f"it is not valid TOML: {error}"
    return None
