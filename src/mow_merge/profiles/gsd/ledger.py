"""WINDOWS.md repeats its table as JSON in a code block, which a merge of Markdown cannot look into."""

from __future__ import annotations

import json
from contextlib import suppress

from mow_merge.core.merge import outcome_of
from mow_merge.core.model.three import Side, Three
from mow_merge.core.outcome import Outcome
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.project.draft import Draft
from mow_merge.core.text.patterns import regex
from mow_merge.profiles.gsd.numbers import LEDGER
from mow_merge.profiles.gsd.project import numbered_folders

_AS_JSON = "ledger.json"
_BLOCK = regex(r"(?ms)^`{3,}json\r?\n(.*?)^`{3,}")


def merge_ledger_blocks(draft: Draft) -> Draft:
    """Merge the block as JSON, and give the result to both sides, each with its own part of any clash."""
    for folder in numbered_folders(draft.projects().ours):
        draft = _with_one_block(draft, f"{folder}/{LEDGER}")
    return draft


def _with_one_block(draft: Draft, path: str) -> Draft:
    texts = draft.trees.map(lambda tree: tree.get(path, ""))
    blocks = texts.map(_BLOCK.search)
    if texts.prevailing() or not all(blocks.sides):
        return draft
    entries = blocks.map(lambda block: block[1] if block else "")
    merged = outcome_of(entries, _AS_JSON, policy_for(draft.policy, _AS_JSON))
    for side in Side:
        if not merged.is_whole and (block := blocks.of(side)):
            text = (
                block.string[: block.start(1)]
                + _with_whole_entries(merged, entries, side)
                + block.string[block.end(1) :]
            )
            draft = draft.with_tree(side, {path: text})
    return draft


def _with_whole_entries(merged: Outcome, blocks: Three[str], side: Side) -> str:
    """An answer takes a row of the table whole, so it must take that row's entry whole too."""
    text = merged.text_for(side)
    with suppress(ValueError, LookupError, TypeError):
        if merged.conflicts:
            entries = Three(*({one["id"]: one for one in json.loads(block or "[]")} for block in blocks))
            others = {one["id"]: one for one in json.loads(merged.text_for(side.other))}
            own = entries.of(side)
            whole = [
                one if others.get(one["id"]) == one else own.get(one["id"], one) for one in json.loads(text)
            ]
            return merged.saved_form.around(f"{json.dumps(whole, indent=2, ensure_ascii=False)}\n")
    return text
