"""A temporary folder, and processes, that cannot outlive their owner.

The keeper is a process in a session of its own. It starts programs on request and adopts their
orphans, such as slurmstepd and the jobs. When it is told to stop, or its owner dies in any way, it
kills all its descendants and removes the folder.
"""

import contextlib
import ctypes
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Mapping, Optional, Sequence

PR_SET_CHILD_SUBREAPER = 36


def descendants(ancestor: int) -> list[int]:
    """The pids of a process's children, their children and so on."""
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", "rb") as stat:
            parent = int(stat.read().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(name))
    found = list(children.get(ancestor, []))
    for pid in found:
        found.extend(children.get(pid, []))
    return found


class Keeper:
    """The way to ask things of the keeper of a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def start(cls, name: str, owner: Optional[int], held: Sequence[int] = ()) -> "Keeper":
        """Start a keeper, which holds the descriptors `held` open for as long as it lives."""
        # Not $TMPDIR: other users must reach the folder, and sockets need a short path.
        keeper = cls(Path(tempfile.mkdtemp(prefix=f"budgettop-{name}-", dir="/tmp")))
        keeper.folder.chmod(0o755)
        with socket.socket(socket.AF_UNIX) as listener:
            address = keeper.folder / "keeper.sock"
            listener.bind(str(address))
            address.chmod(0o600)
            listener.listen()
            arguments = [str(keeper.folder), str(listener.fileno()), str(owner or 0)]
            with open(keeper.folder / "keeper.log", "w") as log:
                subprocess.run(
                    ["setsid", "--fork", sys.executable, "-IS", __file__, *arguments],
                    pass_fds=[listener.fileno(), *held],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    check=True,
                )
        return keeper

    def spawn(self, command: Sequence[str], env: Mapping[str, str], log: Path) -> int:
        """Start a program, with its output appended to `log`, and return its pid."""
        reply = self._ask({"command": list(command), "env": dict(env), "log": str(log)})
        if not reply.isdigit():
            raise RuntimeError(f"cannot start {command[0]}: {reply}")
        return int(reply)

    def stop(self) -> None:
        """Return once every process and the folder are gone."""
        if self.folder.exists():
            self._ask(None)

    def _ask(self, request: object) -> str:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.folder / "keeper.sock"))
            with connection.makefile("rw") as stream:
                print(json.dumps(request), file=stream, flush=True)
                return stream.read()


def _reap(*_: object) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _spawn(command: list[str], env: dict[str, str], log: str) -> str:
    try:
        with open(log, "a") as output:
            child = subprocess.Popen(
                command, env=env, cwd="/", stdout=output, stderr=output, start_new_session=True
            )
        return str(child.pid)
    except OSError as error:
        return str(error)


def _kill_descendants() -> None:
    while pids := descendants(os.getpid()):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            os.wait()
        _reap()


def _keep(folder: str, listener: socket.socket, owner: int) -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, _reap)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        owner_exit = [os.pidfd_open(owner)] if owner else []
        while select.select([listener.fileno(), *owner_exit], [], [])[0] == [listener.fileno()]:
            connection = listener.accept()[0]
            request = json.loads(connection.makefile().readline())
            if request is None:
                # Left open until this process ends, which is what stop() waits for.
                connection.detach()
                break
            with connection:
                connection.sendall(_spawn(**request).encode())
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _kill_descendants()
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _keep(sys.argv[1], socket.socket(fileno=int(sys.argv[2])), int(sys.argv[3]))
