"""A real sshd on loopback, with users and groups of its own in a private mount namespace."""

import contextlib
import os
import pwd
import signal
import subprocess
from pathlib import Path

import pytest

from cluster import machine
from cluster.waiting import wait_for

# See apt_unpack in scripts/packages.sh.
UNPACKED = Path("/var/cache/budgettop-test/openssh-server")
SSH = "/usr/bin/ssh"

# From OpenSSH 9.8 on, sshd is several programs.
HELPERS = {"SshdSessionPath": "sshd-session", "SshdAuthPath": "sshd-auth"}

# /run and /var/log are where sshd would record the logins.
START = """
    cd "$1"; shift
    for name in passwd group shadow; do mount --bind "$name" "/etc/$name"; done
    mount -t tmpfs none /var/log
    mount -t tmpfs none /run
    mkdir /run/sshd
    exec "$@"
"""


def _write_accounts(folder, homes, group):
    """The machine's test users have no shell and no home."""
    lines = ["root:*:0:0::/:/bin/false", "sshd:*:65534:65534::/run/sshd:/bin/false"]
    for user, home in homes.items():
        entry = pwd.getpwnam(user)
        lines.append(f"{user}:*:{entry.pw_uid}:{entry.pw_gid}::{home}:/bin/bash")
    (folder / "passwd").write_text("\n".join(lines) + "\n")
    (folder / "group").write_text(f"root:*:0:\ntty:*:5:\n{group}:*:61999:{','.join(homes)}\n")
    (folder / "shadow").touch()


def _base_configuration(folder, port):
    helpers = {key: UNPACKED / "usr/lib/openssh" / name for key, name in HELPERS.items()}
    return [
        f"ListenAddress 127.0.0.1:{port}",
        f"HostKey {folder}/host",
        f"AuthorizedKeysFile {folder}/client.pub",
        "AuthenticationMethods publickey",
        "StrictModes no",
        "PidFile none",
        *(f"{key} {path}" for key, path in helpers.items() if path.exists()),
    ]


@contextlib.contextmanager
def ssh_server(keeper, folder, configuration, homes, group):
    """Gives the options with which SSH reaches it, as USER@127.0.0.1 for each user in `homes`."""
    sshd = UNPACKED / "usr/sbin/sshd"
    if not sshd.exists():
        pytest.skip(f"there is no sshd in {UNPACKED}; scripts/test puts it there")
    folder.mkdir()
    _write_accounts(folder, homes, group)
    for key in ("host", "client"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    conf, log, known = folder / "sshd_config", folder / "log", folder / "known_hosts"
    with machine.claim_ports() as claim:
        port = claim.getsockname()[1] + 1
        conf.write_text("\n".join([*_base_configuration(folder, port), configuration]))
        known.write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
        start = ["unshare", "--mount", "sh", "-ec", START, "sh", folder, sshd, "-Def", conf]
        log.touch()
        pid = keeper.spawn(list(map(str, start)), {"PATH": machine.PATH}, log)
        try:
            wait_for(lambda: "Server listening" in log.read_text(), log.read_text)
            yield [
                *("-F", "none", "-p", port, "-i", folder / "client"),
                *("-oBatchMode=yes", "-oIdentitiesOnly=yes", "-oLogLevel=error"),
                f"-oUserKnownHostsFile={known}",
            ]
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
