"""Each format reads a text into the tree of nodes, and writes a merged tree back out."""

from __future__ import annotations

from mow_merge.core.formats.base import Format
from mow_merge.core.policy import FilePolicy, Rule


def format_for(path: str, policy: FilePolicy) -> Format:
    # Imported on demand: a JSON merge must not pay for the Markdown parser.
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
    if policy.rule.rule is Rule.APPEND_UNION:
        from mow_merge.core.formats.json_lines import PlainLines

        return PlainLines(policy)
    return Format(policy)
