"""WINDOWS.md repeats its table as JSON in a code block, which a merge of Markdown cannot look into."""

from __future__ import annotations

import re

from mow_merge.core.merge import merge_file
from mow_merge.core.model.three import Side
from mow_merge.core.project.draft import Draft
from mow_merge.profiles.gsd.numbers import LEDGER
from mow_merge.profiles.gsd.project import numbered_folders

_BLOCK = re.compile(r"(?ms)^`{3,}json\r?\n(.*?)^`{3,}")


def merge_ledger_blocks(draft: Draft) -> Draft:
    """Merge the block as JSON, and give the result to both sides."""
    for folder in numbered_folders(draft.projects().ours):
        draft = _with_one_block(draft, f"{folder}/{LEDGER}")
    return draft


def _with_one_block(draft: Draft, path: str) -> Draft:
    texts = draft.trees.map(lambda tree: tree.get(path, ""))
    blocks = texts.map(_BLOCK.search)
    if texts.prevailing() or not all(blocks.sides):
        return draft
    merged = merge_file(blocks.map(lambda block: block[1] if block else ""), "ledger.json", draft.policy)
    for side in Side:
        if merged.is_clean and (block := blocks.of(side)):
            text = block.string[: block.start(1)] + merged.text + block.string[block.end(1) :]
            draft = draft.with_tree(side, {path: text})
    return draft
