"""What test clusters take from the machine: ports, unix users and a cache folder."""

import contextlib
import fcntl
import os
import pwd
import random
import shutil
import socket
import subprocess
from pathlib import Path
from typing import Iterator

CACHE = Path("/var/cache/budgettop-test")


def _path_with_daemons() -> str:
    """The daemons must be those of the Slurm whose commands come first on PATH."""
    path = os.environ.get("PATH", os.defpath) + ":/usr/local/sbin:/usr/sbin"
    sinfo = shutil.which("sinfo", path=path)
    return f"{Path(sinfo).resolve().parents[1]}/sbin:{path}" if sinfo else path


PATH = _path_with_daemons()

# The uid is a wish, so that the machine and its chroots agree on who owns a file.
USERS = {
    "labadmin": 61001,
    "pi_chem": 61002,
    "pi_bio": 61003,
    "ana": 61004,
    "ben": 61005,
    "labrest": 61009,
}

PORTS_PER_CLUSTER = 10


@contextlib.contextmanager
def locked(name: str) -> Iterator[None]:
    """Exclude the other test clusters of this machine."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def add_missing_users() -> None:
    with locked("users"):
        known = {entry.pw_name: entry.pw_uid for entry in pwd.getpwall()}
        for name, uid in USERS.items():
            if name not in known:
                wish = [] if uid in known.values() else ["-K", "UID_MAX=65000", "-u", str(uid)]
                no_login = ["--no-create-home", "--shell", "/usr/sbin/nologin"]
                subprocess.run(["useradd", *no_login, *wish, name], env={"PATH": PATH}, check=True)


def as_user(user: str) -> list[str]:
    """What to put before a command to run it as a unix user."""
    entry = pwd.getpwnam(user)
    return ["setpriv", f"--reuid={entry.pw_uid}", f"--regid={entry.pw_gid}", "--clear-groups"]


def claim_ports() -> socket.socket:
    """Find a block of free ports. It is ours while the socket, bound to its first, is open.

    The blocks lie below the ephemeral range, so a port stays free while its daemon is down.
    """
    blocks = range(20000, 32000, PORTS_PER_CLUSTER)
    for first in random.SystemRandom().sample(blocks, len(blocks)):
        claim = socket.socket()
        try:
            claim.bind(("127.0.0.1", first))
            for port in range(first + 1, first + PORTS_PER_CLUSTER):
                with socket.socket() as probe:
                    probe.bind(("127.0.0.1", port))
            return claim
        except OSError:
            claim.close()
    raise RuntimeError("no block of free ports is left")
