"""Read `.mow-merge.toml`, and lay it over the built-in policy, which has the same format."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

from mow_merge.core.names import Names, path_matches
from mow_merge.core.policy import Assignment, FilePolicy, Groups, Recount, Rule, Tie
from mow_merge.errors import ConfigError

CONFIG_NAME = ".mow-merge.toml"
BUILT_IN = "built-in"

Choice = TypeVar("Choice", bound=StrEnum)


class Policy:
    """The built-in policy, with the text of a `.mow-merge.toml` laid over it.

    Raises ConfigError on a mistake in that text; `source` names it in the message.
    """

    def __init__(self, config: str = "", *, source: str = CONFIG_NAME) -> None:
        self._own = _layers(_load(config, source), source)

    @cached_property
    def patterns(self) -> list[str]:
        """The gitattributes patterns of the state files: the built-in ones, then the config's."""
        return list(
            dict.fromkeys([*_built_in().patterns, *(layer.pattern for layer in self._own if layer.pattern)])
        )

    def covers(self, path: str) -> bool:
        """Whether this path, from the repository's root, is a state file."""
        return any(path_matches(pattern, path) for pattern in self.patterns)

    def _for_file(self, path: str) -> FilePolicy:
        policy = FilePolicy()
        for layer in (*_built_in().layers, *self._own):
            if not layer.pattern or path_matches(layer.pattern, path):
                policy = _overlay(policy, layer.settings)
        return policy


def policy_for(policy: Policy, path: str) -> FilePolicy:
    """A function rather than a method, since FilePolicy is not part of the public API."""
    return policy._for_file(path)


class _Layer(NamedTuple):
    pattern: str  # empty for the top level, which holds for every file
    settings: dict[str, Any]


class _Key(NamedTuple):
    """Where in the config a value stands."""

    source: str
    pattern: str
    name: str

    def error(self, problem: str) -> ConfigError:
        table = f'files."{self.pattern}".' if self.pattern else ""
        return ConfigError(f"{self.source}: {table}{self.name}: {problem}")


class _BuiltIn(NamedTuple):
    patterns: list[str]
    layers: list[_Layer]


@cache
def _built_in() -> _BuiltIn:
    with open(os.path.join(os.path.dirname(__file__), "built_in.toml"), encoding="utf-8") as file:
        table = _load(file.read(), BUILT_IN)
    return _BuiltIn(table.pop("state-files"), _layers(table, BUILT_IN))


def _overlay(policy: FilePolicy, settings: dict[str, Any]) -> FilePolicy:
    if "rule" in settings and settings["rule"].rule is not policy.rule.rule:
        # Another rule for the file means all of it, so what refined the old rule goes.
        policy = policy._replace(sections=(), keys=(), follows=(), milestone_keys=Names())
    if "rule" in settings:
        policy = policy._replace(newer_wins=False)
    return policy._replace(
        **{name: _extended(name, getattr(policy, name), settings[name]) for name in settings}
    )


def _extended(name: str, old: Any, new: Any) -> Any:
    if isinstance(old, Names):
        return Names(old.patterns + new)
    if name in ("sections", "keys", "follows"):
        return old + new  # the last match counts
    if name in ("id_keys", "unique_prefixes", "key_columns", "claim_columns", "rivals"):
        return new + old  # the first match counts
    return new


def _load(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{source}: not valid TOML: {error}") from None


def _layers(table: dict[str, Any], source: str) -> list[_Layer]:
    top = {name: value for name, value in table.items() if _spelled(name) != "files"}
    layers = [_layer(top, source, "")]
    for name in table.keys() - top.keys():
        for pattern, settings in _table(table[name], _Key(source, "", name)).items():
            key = _Key(source, "", f'{name}."{pattern}"')
            if not pattern.strip() or pattern.startswith("!") or pattern.endswith("/"):
                raise key.error('this pattern matches no file; write one like "notes/*.md" or "notes/**"')
            layers.append(_layer(_table(settings, key), source, pattern.removeprefix("./")))
    return layers


def _layer(table: dict[str, Any], source: str, pattern: str) -> _Layer:
    valid = [name for name in _READERS if pattern or name not in ("rule", "sections", "keys")]
    settings = {}
    for name, value in table.items():
        key = _Key(source, pattern, name)
        if _spelled(name) not in valid:
            hint = " (a file pattern needs quotes)" if name in ("md", "json", "jsonl") else ""
            raise key.error(
                f"unknown key{hint}; valid keys: {', '.join(valid if pattern else ['files', *valid])}"
            )
        settings[_spelled(name).replace("-", "_")] = _READERS[_spelled(name)](value, key)
    return _Layer(pattern, settings)


def _spelled(word: str) -> str:
    return word.strip().lower().replace("_", "-").replace(" ", "-")


def _choice(choices: type[Choice], value: Any, key: _Key) -> Choice:
    try:
        return choices(_spelled(str(value)))
    except ValueError:
        raise key.error(f"unknown value {value!r}; valid choices: {', '.join(choices)}") from None


def _table(value: Any, key: _Key) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise key.error(f"expected a table, found {value!r}")
    return value


def _flag(value: Any, key: _Key) -> bool:
    if not isinstance(value, bool):
        raise key.error(f"unknown value {value!r}; valid choices: true, false")
    return value


def _number(value: Any, key: _Key) -> int:
    if type(value) is not int or value < 0:
        raise key.error(f"expected a whole number, found {value!r}")
    return value


def _strings(value: Any, key: _Key) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
        raise key.error(f'expected a list of names, like ["a", "b"], found {value!r}')
    return tuple(value)


def _groups(value: Any, key: _Key) -> Groups:
    if not isinstance(value, list) or [] in value:
        raise key.error(
            f'expected a list of names or of lists of names, like ["a", ["b", "c"]], found {value!r}'
        )
    return tuple(_strings(item if isinstance(item, list) else [item], key) for item in value)


def _assignments(value: Any, key: _Key, prefix: str = "") -> Iterator[Assignment]:
    for name, rule in _table(value, key).items():
        if isinstance(rule, dict):  # an unquoted dotted key
            yield from _assignments(rule, key, f"{prefix}{name}.")
        else:
            at = key._replace(name=f'{key.name}."{prefix}{name}"')
            yield Assignment(prefix + name, _choice(Rule, rule, at), key.source)


_READERS: dict[str, Callable[[Any, _Key], Any]] = {
    "rule": lambda value, key: Assignment(key.pattern, _choice(Rule, value, key), key.source),
    "sections": lambda value, key: tuple(_assignments(value, key)),
    "keys": lambda value, key: tuple(_assignments(value, key)),
    "on-tie": lambda value, key: _choice(Tie, value, key),
    "format": _flag,
    "newer-wins": _flag,
    "progress": _flag,
    "splice": _flag,
    "max-lines": _number,
    "stamps": _strings,
    "fields": _strings,
    "counters": _strings,
    "sets": _strings,
    "placeholders": _strings,
    "milestone-keys": _strings,
    "id-keys": _strings,
    "unique-prefixes": _strings,
    "key-columns": _groups,
    "claim-columns": _groups,
    "status-order": _groups,
    "rivals": _groups,
    "follows": lambda value, key: tuple(
        (section, Names(_strings(names, key))) for section, names in _table(value, key).items()
    ),
    "recount": lambda value, key: tuple(_choice(Recount, name, key) for name in _strings(value, key)),
}
