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

if TYPE_CHECKING:
    from markdown_it.token import Token

# Tables are left out, since real ones are too ragged for the standard. So are quotes, which hold fields.
RULES = ["code", "fence", "hr", "list", "html_block", "heading", "lheading", "paragraph"]
OPTIONS = {"html": True, "maxNesting": 2 * MAX_NESTING + 2}


def block_tokens(source: str) -> list[Token]:
    tokens: list[Token] = []
    _host().block.parse(source, _host(), {}, tokens)
    return tokens


class _Host:
    """The block rules need only this much of a `MarkdownIt`."""

    def __init__(self) -> None:
        _put_off_init("markdown_it")
        self.options = import_module("markdown_it.utils").OptionsDict(OPTIONS)
        self.block = import_module("markdown_it.parser_block").ParserBlock()
        self.block.ruler.enableOnly(RULES)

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
