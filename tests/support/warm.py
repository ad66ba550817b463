"""Start the program by forking a process that has loaded it already.

The tests start it some ten thousand times, and most of each start is Python's imports. So `Repo.mow` runs a
small stand-in, which hands its arguments, environment, folder and streams to a server. The server forks, and
the child runs the real `main`, with real git. `install` records the stand-in, so git's calls go that way too,
and so does the keeper.

A test that needs a process of its own, to kill it or to watch its imports, runs `PROGRAM`. So do all tests on
other systems than Linux, and under `--cold`.
"""

import gc
import marshal
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

_STAND_IN = """\
#!{python} -IS
import _socket, marshal, posix, sys

environment = posix.environ
# These are read while Python starts, so only a new process obeys them.
if environment.get(b"LC_ALL") != b"C.UTF-8" or any(name.startswith(b"PYTHON") for name in environment):
    posix.execv({program!r}, [{program!r}, *sys.argv[1:]])
server = _socket.socket(_socket.AF_UNIX)
server.connect({address!r})
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
server.sendall(marshal.dumps((sys.argv, environment, posix.getcwd(), posix.getppid(), posix.umask(0))))
server.shutdown(_socket.SHUT_WR)
posix._exit((server.recv(1) or b"\\xff")[0])
"""


@contextmanager
def stand_in_for(program):
    with TemporaryDirectory(prefix="mow-merge-") as folder, socket.socket(socket.AF_UNIX) as listener:
        address, stand_in = f"{folder}/socket", Path(folder, program.name)
        listener.bind(address)
        listener.listen(64)
        stand_in.write_text(_STAND_IN.format(python=sys.executable, program=str(program), address=address))
        stand_in.chmod(0o755)
        command = [sys.executable, "-P", __file__, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()], env={"LC_ALL": "C.UTF-8"}) as server:
            try:
                yield stand_in
            finally:
                server.kill()


def _load():
    import mow_merge
    from mow_merge.core.text.patterns import _Deferred

    for name in ("filelock", "hashlib", "markdown_it"):
        import_module(name)
    for found in pkgutil.walk_packages(mow_merge.__path__, "mow_merge."):
        for value in vars(import_module(found.name)).values():
            if isinstance(value, _Deferred):
                assert value.match
    # The patterns that a merge compiles on its way stay in `re`'s cache.
    for case in Path(__file__).parents[2].glob("fixtures/state/*/"):
        mow_merge.merge(
            *(next(case.glob(f"{one}*")).read_text() for one in ("base", "ours", "theirs")), "STATE.md"
        )
    gc.freeze()
    gc.disable()


def _run(client):
    from mow_merge.__main__ import main
    from mow_merge.git.ask import children, keeper, objects

    _, streams, _, _ = socket.recv_fds(client, 1, 3)
    sys.argv, environment, folder, parent, mask = marshal.loads(client.makefile("rb").read())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout, sys.stderr = (
        open(number, mode, closefd=False, buffering=1 if number == 2 else -1)  # noqa: SIM115
        for number, mode in enumerate("rww")
    )
    os.environb.clear()
    os.environb.update(environment)
    os.chdir(folder)
    os.umask(mask)
    os.getppid = lambda: parent  # The driver looks for the git that called it.
    children._KEEPER = (sys.argv[0], "--keeper")
    if sys.argv[1:2] == ["--keeper"]:
        main = keeper.main
        del sys.argv[1]
    end = os._exit

    def report(status):
        objects.stop_reading()
        sys.stdout.flush()
        sys.stderr.flush()
        client.send(bytes([status]))
        end(status)

    os._exit = report
    try:
        sys.exit(main())
    except SystemExit as error:
        report(error.code or 0)
    except BaseException:
        traceback.print_exc()
        report(1)


def _serve(listener):
    _load()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        client, _ = listener.accept()
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            try:
                _run(client)
            finally:
                os.kill(os.getpid(), signal.SIGKILL)
        client.close()


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
