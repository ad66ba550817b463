"""Read the TOML of a profile or a config into layers, and lay those over each other."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from mow_merge.core.model.report import Rule
from mow_merge.core.policy.file_policy import BUILT_IN, Assignment, Collision, FilePolicy, Groups, Tie
from mow_merge.core.policy.id_patterns import IdPattern, compiled
from mow_merge.core.text.names import Names
from mow_merge.core.text.saved_form import BOM
from mow_merge.errors import ConfigError

Member = TypeVar("Member", bound=StrEnum)
# The functions that a config can name, by the config key under which it can name them.
Functions = Mapping[str, Mapping[str, Callable[..., Any]]]

_LAST_MATCH_COUNTS = ("sections", "keys", "follows", "count_units", "consistency")
_FIRST_MATCH_COUNTS = (
    "series",
    "generated",
    "id_keys",
    "reference_keys",
    "unique_prefixes",
    "key_columns",
    "claim_columns",
    "key_groups",
    "rivals",
)
_OTHER_SPELLINGS = {"milestone-keys": "era-keys"}


class Layer(NamedTuple):
    pattern: str  # This is empty for the top level, which holds for every file.
    settings: dict[str, Any]
    is_built_in: bool


class _Key(NamedTuple):
    """Where in the config a value stands."""

    source: str
    functions: Functions
    pattern: str = ""
    name: str = ""

    def error(self, problem: str) -> ConfigError:
        table = f'files."{self.pattern}".' if self.pattern else ""
        return ConfigError(f"{self.source}: {table}{self.name}: {problem}")


def load(text: str, source: str) -> dict[str, Any]:
    if not text:
        return {}
    import tomllib  # The profiles are compiled ahead, and most projects have no config.

    try:
        return tomllib.loads(text.removeprefix(BOM))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{source}: not valid TOML: {error}") from None


def chosen_profiles(table: dict[str, Any], source: str, known: Sequence[str]) -> tuple[str, ...]:
    """Take the key `profiles` out of a config. The result is in the order of `known`."""
    chosen = set()
    for name in [name for name in table if _spelled(name) == "profiles"]:
        key = _Key(source, {}, name=name)
        for profile in _strings(table.pop(name), key):
            if _spelled(profile) not in known:
                raise key.error(f"unknown value {profile!r}; valid choices: {', '.join(known)}")
            chosen.add(_spelled(profile))
    return tuple(profile for profile in known if profile in chosen)


def layers(table: dict[str, Any], source: str, functions: Functions) -> list[Layer]:
    top = {name: value for name, value in table.items() if _spelled(name) != "files"}
    at = _Key(source, functions)
    found = [_layer(top, at)]
    for name in table.keys() - top.keys():
        for pattern, settings in _table(table[name], at._replace(name=name)).items():
            key = at._replace(name=f'{name}."{pattern}"')
            if not pattern.strip() or pattern.startswith("!") or pattern.endswith("/"):
                raise key.error('this pattern matches no file; write one like "notes/*.md" or "notes/**"')
            found.append(_layer(_table(settings, key), at._replace(pattern=pattern.removeprefix("./"))))
    return found


def overlaid(layers: Iterable[Layer]) -> FilePolicy:
    policy = FilePolicy()
    for _, settings, is_built_in in layers:
        if "rule" in settings and settings["rule"].rule is not policy.rule.rule:
            # Another rule for the file means all of it, so what refined the old rule goes.
            policy = policy._replace(sections=(), keys=(), follows=(), era_keys=Names())
        if "rule" in settings:
            policy = policy._replace(newer_wins=False)
        if "recount" in settings and is_built_in:
            # Profiles share files, so each adds its own. A user's list says all that is to be recounted.
            settings = settings | {"recount": tuple(dict.fromkeys(policy.recount + settings["recount"]))}
        policy = policy._replace(
            **{name: _extended(name, getattr(policy, name), settings[name]) for name in settings}
        )
    return policy


def _extended(name: str, old: Any, new: Any) -> Any:
    if isinstance(old, Names):
        return Names(old.patterns + new)
    return old + new if name in _LAST_MATCH_COUNTS else new + old if name in _FIRST_MATCH_COUNTS else new


def _layer(table: dict[str, Any], at: _Key) -> Layer:
    valid = [name for name in _READERS if at.pattern or name not in ("rule", "sections", "keys")]
    settings = {}
    for name, value in table.items():
        key, known_as = at._replace(name=name), _OTHER_SPELLINGS.get(_spelled(name), _spelled(name))
        if known_as not in valid:
            hint = " (a file pattern needs quotes)" if name in ("md", "json", "jsonl") else ""
            listed = valid if at.pattern else ["files", *valid, "profiles"]
            raise key.error(f"unknown key{hint}; valid keys: {', '.join(listed)}")
        settings[known_as.replace("-", "_")] = _READERS[known_as](value, key)
    return Layer(at.pattern, settings, at.source == BUILT_IN)


def _spelled(word: str) -> str:
    return word.strip().lower().replace("_", "-").replace(" ", "-")


def _choice(choices: type[Member], value: Any, key: _Key) -> Member:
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
        if isinstance(rule, dict):  # TOML reads an unquoted dotted key as a table.
            yield from _assignments(rule, key, f"{prefix}{name}.")
        else:
            at = key._replace(name=f'{key.name}."{prefix}{name}"')
            yield Assignment(prefix + name, _choice(Rule, rule, at), key.source)


def _series(value: Any, key: _Key) -> Iterator[IdPattern]:
    for name, patterns in _table(value, key).items():
        at = key._replace(name=f"{key.name}.{name}")
        for pattern in _strings(patterns if isinstance(patterns, list) else [patterns], at):
            if "{n}" not in pattern:
                raise at.error('expected a pattern with {n} for the number, like "Sprint {n}"')
            try:
                # The profiles' patterns are compiled only when a file needs them.
                if key.source != BUILT_IN:
                    compiled(pattern)
            except re.error as error:
                raise at.error(f"{pattern!r} is no regular expression: {error.msg}") from None
            yield IdPattern(name, pattern)


def _generated(value: Any, key: _Key) -> Iterator[tuple[str, str]]:
    for name, pattern in _table(value, key).items():
        try:
            re.compile(pattern)
        except (re.error, TypeError):
            at = key._replace(name=f"{key.name}.{name}")
            raise at.error(f"{pattern!r} is no regular expression") from None
        yield name, pattern


def _functions(value: Any, key: _Key) -> tuple[Callable[..., Any], ...]:
    known = key.functions[_spelled(key.name)]
    for name in _strings(value, key):
        if _spelled(name) not in known:
            raise key.error(f"unknown value {name!r}; valid choices: {', '.join(known)}")
    return tuple(known[_spelled(name)] for name in value)


_READERS: dict[str, Callable[[Any, _Key], Any]] = {
    "rule": lambda value, key: Assignment(key.pattern, _choice(Rule, value, key), key.source),
    "sections": lambda value, key: tuple(_assignments(value, key)),
    "keys": lambda value, key: tuple(_assignments(value, key)),
    "on-tie": lambda value, key: _choice(Tie, value, key),
    "on-collision": lambda value, key: _choice(Collision, value, key),
    "format": _flag,
    "newer-wins": _flag,
    "progress": _flag,
    "splice": _flag,
    "numbered-tasks": _flag,
    "own-numbers": _flag,
    "max-lines": _number,
    "stamps": _strings,
    "fields": _strings,
    "counters": _strings,
    "sets": _strings,
    "placeholders": _strings,
    "tallies": _strings,
    "introductions": _strings,
    "anchors": _strings,
    "closing-words": _strings,
    "status-keys": _strings,
    "title-keys": _strings,
    "era-fields": _strings,
    "era-keys": _strings,
    "reference-keys": _strings,
    "count-units": _strings,
    "series": lambda value, key: tuple(_series(value, key)),
    "generated": lambda value, key: tuple(_generated(value, key)),
    "position-fields": _groups,
    "id-keys": _groups,
    "unique-prefixes": _strings,
    "key-columns": _groups,
    "claim-columns": _groups,
    "key-groups": _groups,
    "status-order": _groups,
    "rivals": _groups,
    "follows": lambda value, key: tuple(
        (section, Names(_strings(names, key))) for section, names in _table(value, key).items()
    ),
    "recount": _functions,
    "consistency": _functions,
}
