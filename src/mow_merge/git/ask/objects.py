"""Read objects through one `git cat-file`, which stays for the next question.

Starting git takes longer than it takes to read a hundred objects, and far longer on Windows. That git reads
a ref anew for each question, and looks for new packs if it misses an object, so its answers are current.
"""

import atexit
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import IO, NamedTuple

from mow_merge.files import decoded, encoded
from mow_merge.git.ask.run import as_lines, child_options, git

_COMMAND = ("cat-file", "--batch")
# Git stops reading while its answers wait, so the questions that are sent together must fit in a pipe.
_SMALLEST_PIPE = 4096

_readers: dict[str, subprocess.Popen[bytes]] = {}


class Object(NamedTuple):
    id: str
    data: bytes

    @property
    def text(self) -> str:
        return decoded(self.data)


def read_objects(folder: str, names: Sequence[str]) -> list[Object | None]:
    """None stands for a name that git does not know. No name may hold a line break."""
    if names and folder not in _readers:
        _readers[folder] = subprocess.Popen(
            ["git", *_COMMAND],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **child_options(),
        )
    try:
        return [found for lines in _batches(names) for found in _answers(_readers[folder], lines)]
    except (EOFError, OSError):
        # Git has ended, as it does on a damaged object. One more run gives its complaint, or the answer.
        stop_reading()
        answer = BytesIO(encoded(git(*_COMMAND, cwd=folder, stdin=as_lines(names))))
        return [_next_object(answer) for _ in names]
    except BaseException:
        # An answer that is left unread would pass for the next one.
        stop_reading()
        raise


@atexit.register
def stop_reading() -> None:
    """Call this before a long wait, and before a command that may remove a worktree or repack.

    Windows can remove neither the folder in which a reader runs, nor a pack that it has open.
    """
    while _readers:
        with suppress(OSError), _readers.popitem()[1]:
            pass


def _batches(names: Sequence[str]) -> Iterator[list[bytes]]:
    lines = [encoded(f"{name}\n") for name in names]
    size = max(_SMALLEST_PIPE // max(map(len, lines), default=1), 1)
    return (lines[start : start + size] for start in range(0, len(lines), size))


def _answers(reader: subprocess.Popen[bytes], lines: list[bytes]) -> list[Object | None]:
    assert reader.stdin
    assert reader.stdout
    reader.stdin.write(b"".join(lines))
    reader.stdin.flush()
    return [_next_object(reader.stdout) for _ in lines]


def _next_object(output: IO[bytes]) -> Object | None:
    """Git prints "ID TYPE SIZE" and the content, or else the name and a word such as "missing"."""
    header = output.readline().split()
    if header and not header[-1].isdigit():
        return None
    if not header or len(content := output.read(int(header[-1]) + 1)) <= int(header[-1]):
        raise EOFError
    return Object(decoded(header[0]), content[:-1])
