"""markdown-it's parser of blocks, without its parser of inline text and its renderer.

Those are a third of the library's import, which is the largest part of a small merge. The library has no
switch for this, so its `__init__` is put off until somebody asks it for a name.
"""

from __future__ import annotations

import sys
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

from mow_merge.core.model.node import MAX_NESTING
from mow_merge.core.text.patterns import regex

if TYPE_CHECKING:
    from markdown_it.token import Token

# Tables are left out, since real ones are too ragged for the standard. So are quotes, which hold fields.
RULES = ["code", "fence", "hr", "list", "html_block", "heading", "lheading", "paragraph"]
OPTIONS = {"html": True, "maxNesting": 2 * MAX_NESTING + 2}
# Each rule is tried on each line, so one is left out if the text lacks what it would need.
_SIGNS = {
    "fence": regex("```|~~~"),
    "hr": regex(r"(?m)[-*_][ \t]*+[-*_][ \t]*+[-*_][ \t]*+$"),
    "html_block": regex("<"),
    "lheading": regex(r"(?m)^[ \t]*+[-=]++[ \t]*+$"),
}


def block_tokens(source: str) -> list[Token]:
    tokens: list[Token] = []
    host = _host(tuple(rule for rule in RULES if rule not in _SIGNS or _SIGNS[rule].search(source)))
    host.block.parse(source, host, {}, tokens)
    return tokens


class _Host:
    """The block rules need only this much of a `MarkdownIt`."""

    def __init__(self, rules: tuple[str, ...]) -> None:
        _put_off_init("markdown_it")
        self.options = import_module("markdown_it.utils").OptionsDict(OPTIONS)
        self.block = import_module("markdown_it.parser_block").ParserBlock()
        self.block.ruler.enableOnly(rules)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


_host = cache(_Host)


def _put_off_init(name: str) -> None:
    spec = None if name in sys.modules else PathFinder.find_spec(name)
    if spec is None or spec.loader is None:
        return
    package, loader = ModuleType(name), spec.loader

    def run_init(attribute: str) -> Any:
        # `from . import rules_block` asks for that name first, and imports the module if there is none.
        if attribute not in ("MarkdownIt", "__version__", "__all__"):
            raise AttributeError(attribute)
        del package.__getattr__
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package).update(
        __spec__=spec, __package__=name, __path__=spec.submodule_search_locations, __getattr__=run_init
    )
    sys.modules[name] = package
