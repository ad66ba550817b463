"""Make the edits and the git config, and undo them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mow_merge.files import read_if_present, write_atomically
from mow_merge.git.ask.lock import folder_held
from mow_merge.git.ask.repository import Repository
from mow_merge.git.ask.worktree import checked_out
from mow_merge.git.land.worktrunk import WT_CONFIG
from mow_merge.setup.driver_config import AUTO_FIX, SECTION, read_section, settings, write_section
from mow_merge.setup.edit import Edit, aside, with_line_ends_of, without_block
from mow_merge.setup.hooks import ALL_HOOKS, hook_file, hooks_folder, is_only_shebang, is_stranded
from mow_merge.setup.patterns import pattern_files
from mow_merge.setup.receipt import Receipt, receipt_file
from mow_merge.setup.worktrunk import without_hook


@contextmanager
def exclusively(repository: Repository, on_wait: Callable[[], object]) -> Iterator[None]:
    """Hold this from the first look at a hook to the last write, or two runs rename each other's hooks.

    Clones may share a folder of hooks outside them. Its lock lies beside it, since the folder may go.
    """
    folders, hooks = {Path(repository.common_dir)}, hooks_folder(repository).resolve()
    if hooks.is_dir() and not repository.in_worktree(hooks):
        folders.add(hooks.parent)
    with ExitStack() as locks:
        for folder in sorted(folders):
            locks.enter_context(folder_held(folder, on_wait))
        yield


def install(
    repository: Repository, program: str, edits: Sequence[Edit], *, auto_fix: bool, dry_run: bool
) -> list[Path]:
    """The files that change, git's config among them."""
    receipt, present = Receipt.load(repository), read_section(_config_file(repository))
    wanted = settings(program) | ({AUTO_FIX: "true"} if auto_fix else {})
    # Every text is worked out first, so that a bad file stops the install before it changes anything.
    planned = [(edit, *_texts(edit)) for edit in edits]
    changes = [(edit, old, new) for edit, old, new in planned if old != new or _lacks_mode(edit)]
    is_configured = wanted.items() <= present.items()
    if not dry_run:
        changes = [(edit, old, _as_checked_out(repository, edit.path, new)) for edit, old, new in changes]
        if receipt.config is None:
            receipt.config = {} if settings(program).keys() <= present.keys() else present
        for edit, old, new in changes:
            _add_to_receipt(receipt, edit.path, old, new)
        receipt.save(repository)
        if not is_configured:
            write_section(_config_file(repository), wanted)
        for edit, _, new in changes:
            _write(edit, new)
    return [_config_file(repository)] * (not is_configured) + [edit.path for edit, _, _ in changes]


def uninstall(repository: Repository) -> list[Path]:
    receipt, changed = Receipt.load(repository), []
    originals = {
        path: _original(receipt, path) for path in _candidates(repository, receipt) if path.is_file()
    }
    if read_section(_config_file(repository)) != (receipt.config or {}):
        repository.ask("config", "--local", "--remove-section", SECTION)
        write_section(_config_file(repository), receipt.config or {})
        changed.append(_config_file(repository))
    for path, original in originals.items():
        if original != read_if_present(path):
            _restore(path, original)
            changed.append(path)
    for hook in (hook_file(repository, name) for name in ALL_HOOKS):
        if is_stranded(hook):
            aside(hook).replace(hook)
            changed.append(hook)
    receipt_file(repository).unlink(missing_ok=True)
    for folder in [*sorted(receipt.folders, reverse=True), Path(repository.own_dir)]:
        with suppress(OSError):  # A folder that now holds other files stays.
            folder.rmdir()
    return changed


def _texts(edit: Edit) -> tuple[str | None, str]:
    old = None if edit.sets_aside else read_if_present(edit.path)
    return old, edit.apply(old or "")


def _as_checked_out(repository: Repository, file: Path, text: str) -> str:
    """A tracked file gets the line ends that git would give it, unless it is a script."""
    path = None if file.stem in ALL_HOOKS else repository.in_worktree(file)
    return with_line_ends_of(checked_out(repository, path, "\n"), text) if path else text


def _lacks_mode(edit: Edit) -> bool:
    return edit.is_executable and not os.access(edit.path, os.X_OK)


def _add_to_receipt(receipt: Receipt, path: Path, old: str | None, new: str) -> None:
    is_repeat = old is not None and path in receipt.files
    receipt.files[path] = (_original(receipt, path) if is_repeat else old, new)
    receipt.folders += (folder for folder in path.parents if not folder.exists())


def _write(edit: Edit, text: str) -> None:
    edit.path.parent.mkdir(parents=True, exist_ok=True)
    if edit.sets_aside:
        edit.path.rename(aside(edit.path))
    write_atomically(edit.path, text)
    if _lacks_mode(edit):
        edit.path.chmod(0o755)


def _candidates(repository: Repository, receipt: Receipt) -> Iterator[Path]:
    yield from receipt.files
    # Without a receipt, or where another tool has moved a hook, the marks show what is ours.
    yield from (hook_file(repository, name) for name in ALL_HOOKS)
    # What the install wrote in one worktree may have been merged into this one.
    for path in (*pattern_files(repository), Path(repository.root, WT_CONFIG)):
        if receipt.config is None or any(written.name == path.name for written in receipt.files):
            yield path


def _original(receipt: Receipt, path: Path) -> str | None:
    """The file as it was before the install; if it has been edited since, the file less our part."""
    text = read_if_present(path) or ""
    before, after = receipt.files.get(path, (None, None))
    if text == after:
        return before
    rest = without_hook(text) if path.match(WT_CONFIG) else without_block(text)
    return None if rest != text and (not rest.strip() or is_only_shebang(rest)) else rest


def _restore(path: Path, original: str | None) -> None:
    if original is not None:
        write_atomically(path, original)
    elif os.path.lexists(aside(path)):
        aside(path).replace(path)
    else:
        path.unlink()


def _config_file(repository: Repository) -> Path:
    return Path(repository.common_dir, "config")
