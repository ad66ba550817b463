"""Each format reads a text into the tree of nodes, and writes a merged tree back out."""

from __future__ import annotations

from mow_merge.core.formats.base import Format
from mow_merge.core.model.report import Rule
from mow_merge.core.policy.file_policy import FilePolicy


def format_for(path: str, policy: FilePolicy) -> Format:
    # Each is imported on demand, so that a JSON merge does not pay for the Markdown parser.
    extension = path.rpartition(".")[2].lower()
    if extension in ("md", "markdown"):
        from mow_merge.core.formats.markdown import Markdown

        return Markdown(policy)
    if extension == "json":
        from mow_merge.core.formats.json_document import Json

        return Json(policy)
    if extension in ("jsonl", "ndjson"):
        from mow_merge.core.formats.json_lines import JsonLines

        return JsonLines(policy)
    if extension in ("yaml", "yml"):
        from mow_merge.core.formats.yaml_document import Yaml

        return Yaml(policy)
    if policy.rule.rule is Rule.APPEND_UNION:
        from mow_merge.core.formats.json_lines import PlainLines

        return PlainLines(policy)
    return Format(policy)
