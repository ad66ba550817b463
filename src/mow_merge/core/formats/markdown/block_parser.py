"""markdown-it's parser of blocks, without its parser of inline text and its renderer.

Those and its helpers are half of the library's import, which is the largest part of a small merge. The
library has no switch for this, so two of its modules, and `logging`, are put off until they are needed.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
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


class _Options(dict[str, Any]):
    __getattr__ = dict.get


class _Host:
    """The block rules need only this much of a `MarkdownIt`."""

    def __init__(self, rules: tuple[str, ...]) -> None:
        _put_off("markdown_it")
        _put_off("markdown_it.utils", EnvType=MutableMapping[str, Any])  # The rules want only this alias.
        self.options = _Options(OPTIONS)
        with _without_logging():
            self.block = import_module("markdown_it.parser_block").ParserBlock()
        self.block.ruler.enableOnly(rules)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


_host = cache(_Host)


class _Logger:
    def __init__(self, name: str) -> None:
        self._name = name

    def debug(self, *_: object) -> None:
        """Each rule traces each line, which nobody has asked for if `logging` was not even imported."""

    def __getattr__(self, method: str) -> Any:
        return getattr(import_module("logging").getLogger(self._name), method)


@contextmanager
def _without_logging() -> Iterator[None]:
    """Modules that are imported meanwhile get a `_Logger`. Another thread would too, so it must be alone."""
    if "logging" in sys.modules or threading.active_count() > 1:
        yield
        return
    vars(sys.modules.setdefault("logging", ModuleType("logging"))).update(getLogger=_Logger)
    try:
        yield
    finally:
        del sys.modules["logging"]


def _put_off(name: str, **known: object) -> None:
    """Enter a module as imported. Its code runs when a name is wanted that is not among the `known` ones."""
    parent, _, own_name = name.rpartition(".")
    folders = import_module(parent).__path__ if parent else None
    spec = None if name in sys.modules else PathFinder.find_spec(name, folders)
    if spec is None or spec.loader is None:
        return
    module, loader, inner = ModuleType(name), spec.loader, spec.submodule_search_locations

    def run(attribute: str) -> Any:
        # An import looks for `__path__`. And `from . import rules_block` first asks the package for it.
        if attribute == "__path__" or (inner and attribute not in ("MarkdownIt", "__version__", "__all__")):
            raise AttributeError(attribute)
        del module.__getattr__
        loader.exec_module(module)
        return getattr(module, attribute)

    vars(module).update(known, __spec__=spec, __package__=spec.parent, __getattr__=run)
    vars(module).update({"__path__": inner} if inner else {})
    sys.modules[name] = module
    if parent:
        setattr(sys.modules[parent], own_name, module)
