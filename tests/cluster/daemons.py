"""Starting, pausing and ending the daemons of a test cluster."""

import contextlib
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path
from typing import Iterator, Optional, TypeVar

from . import machine, settings
from .keeper import Keeper
from .waiting import wait_for

SLURMDS = [f"slurmd-{node}" for node in settings.NODES]
DAEMONS = ["munged", "mariadbd", "slurmdbd", "slurmctld", "slurmrestd", *SLURMDS]
# A second cluster has none of its own.
SHARED_DAEMONS = DAEMONS[:3]

# Small and careless: the data is thrown away.
DATABASE_OPTIONS = [
    "--user=root",
    "--innodb-log-file-size=16M",
    "--innodb-undo-tablespaces=0",
    "--innodb-flush-log-at-trx-commit=2",
    "--innodb-doublewrite=0",
    "--innodb-use-native-aio=0",
    "--aria-pagecache-buffer-size=8M",
    "--key-buffer-size=1M",
    "--max-allowed-packet=1G",
    "--loose-innodb-snapshot-isolation=OFF",
]

Self = TypeVar("Self", bound="Daemons")


def _version(*command: str) -> str:
    env = {"PATH": machine.PATH, "SLURM_CONF": os.devnull}
    return subprocess.check_output(command, env=env, text=True).strip()


class Daemons:
    """The processes of the cluster in `folder`. A daemon is named as in DAEMONS."""

    def __init__(self, folder: Path) -> None:
        facts = json.loads((folder / "cluster.json").read_text())
        self.folder = folder
        self.name: str = facts["name"]
        self.first: Daemons = Daemons(Path(facts["beside"])) if facts["beside"] else self
        self.slurm_conf = folder / "slurm.conf"
        self.version: str = facts["version"]
        self.release = self.version[:5]
        self._first_port: int = facts["first_port"]
        self._database_mb: int = facts["database_mb"]
        self._keeper = Keeper(folder)
        self.rest_url = f"http://127.0.0.1:{self.port('slurmrestd')}"
        self.env = {"PATH": machine.PATH, "SLURM_CONF": str(self.slurm_conf)}
        if "TZ" in os.environ:
            self.env["TZ"] = os.environ["TZ"]

    @classmethod
    def start(
        cls: type[Self],
        conf: str = "",
        dbd_conf: str = "",
        database_mb: int = 32,
        detached: bool = False,
        name: str = settings.NAME,
        beside: Optional["Daemons"] = None,
    ) -> Self:
        """Start a cluster. Unless it is detached, it ends with this process at the latest. One
        that is `beside` another has a name of its own, and shares that one's slurmdbd and keys."""
        machine.add_missing_users()
        version = _version("slurmd", "-V").split()[-1]
        with machine.claim_ports() as claim:
            first_port = claim.getsockname()[1]
            keeper = Keeper.start("cluster", None if detached else os.getpid(), [claim.fileno()])
        try:
            facts = {
                "name": name,
                "beside": str(beside.folder) if beside else None,
                "version": version,
                "first_port": first_port,
                "database_mb": database_mb,
            }
            (keeper.folder / "cluster.json").write_text(json.dumps(facts))
            cluster = cls(keeper.folder)
            own = settings.Place(cluster.folder, first_port)
            database = settings.Place(cluster.first.folder, cluster.first._first_port)
            settings.write(name, own, database, cluster.release, conf, dbd_conf)
            cluster._boot()
        except BaseException:
            keeper.stop()
            raise
        return cluster

    def stop(self) -> None:
        """End every daemon and job, and remove the folder."""
        self._keeper.stop()

    def run(
        self, *command: object, user: str = "root", stdin: str = "", check: bool = True
    ) -> "subprocess.CompletedProcess[str]":
        """Run a command, such as one of Slurm's, against this cluster."""
        words = [*([] if user == "root" else machine.as_user(user)), *map(str, command)]
        done = subprocess.run(
            words, env=self.env, cwd="/", input=stdin, capture_output=True, text=True, timeout=900
        )
        if check and done.returncode != 0:
            raise AssertionError(f"{words} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def sql(self, statements: str) -> list[list[str]]:
        """Run SQL in Slurm's database, and return the rows."""
        client = ["mariadb", "--no-defaults", f"--socket={self._address('mariadbd')}", "-BN"]
        output = self.run(*client, "slurm_acct_db", stdin=statements).stdout
        return [line.split("\t") for line in output.splitlines()]

    def port(self, daemon: str) -> int:
        return settings.port_of(daemon, self._owner(daemon)._first_port)

    def pid(self, daemon: str) -> Optional[int]:
        """A daemon's pid, or None if it has ended."""
        with contextlib.suppress(FileNotFoundError):
            pid, birth = (self._owner(daemon).folder / "pid" / daemon).read_text().split()
            if birth == _birth(int(pid)):
                return int(pid)
        return None

    def log(self, daemon: str) -> str:
        return (self._owner(daemon).folder / "log" / daemon).read_text(errors="replace")

    def pause(self, daemon: str) -> None:
        self._signal(daemon, signal.SIGSTOP)
        status = Path(f"/proc/{self.pid(daemon)}/status")
        wait_for(lambda: "(stopped)" in status.read_text(), f"{daemon} to stop")

    def resume(self, daemon: str) -> None:
        self._signal(daemon, signal.SIGCONT)

    @contextlib.contextmanager
    def paused(self, daemon: str) -> Iterator[None]:
        self.pause(daemon)
        try:
            yield
        finally:
            self.resume(daemon)

    def kill(self, daemon: str, how: signal.Signals = signal.SIGKILL) -> None:
        """End a daemon, and wait until it is gone. With SIGTERM it saves its state first."""
        self._signal(daemon, how)
        with contextlib.suppress(ProcessLookupError):
            self.resume(daemon)
        wait_for(lambda: not self.pid(daemon), f"{daemon} to end")

    def restart(self, daemon: str) -> None:
        """Start a daemon again, after ending it in good order if it still runs."""
        if self.pid(daemon):
            self.kill(daemon, signal.SIGTERM)
        self._owner(daemon)._launch(daemon)

    def _owner(self, daemon: str) -> "Daemons":
        return self.first if daemon in SHARED_DAEMONS else self

    def _signal(self, daemon: str, number: signal.Signals) -> None:
        pid = self.pid(daemon)
        if not pid:
            raise ProcessLookupError(f"{daemon} is not running")
        os.kill(pid, number)

    def _boot(self) -> None:
        if self.first is self:
            self._prepare_database()
            self._launch("munged", "mariadbd")
            self._launch("slurmdbd")
        else:
            self.run("sacctmgr", "--immediate", "add", "cluster", self.name)
        self._launch("slurmctld")
        self._launch("slurmrestd", *SLURMDS)
        wait_for(self._nodes_are_idle, lambda: f"idle nodes:\n{self.log('slurmctld')}")

    def _nodes_are_idle(self) -> bool:
        states = self.run("sinfo", "--noheader", "--all", "--Node", "--format=%N %t").stdout
        return all(f"{node} idle" in states.splitlines() for node in settings.NODES)

    def _prepare_database(self) -> None:
        """Copy a database that has Slurm's tables already: making them is most of a start."""
        recipe = f"{_version('mariadbd', '--no-defaults', '--version')} {DATABASE_OPTIONS}"
        digest = hashlib.sha256(recipe.encode()).hexdigest()[:12]
        cached = machine.CACHE / f"database-{self.version}-{digest}"
        database = self.folder / "database"
        with machine.locked("database"):
            if not cached.exists():
                self._create_database(database)
                shutil.move(database, f"{cached}.partial-{os.getpid()}")
                os.rename(f"{cached}.partial-{os.getpid()}", cached)
        shutil.copytree(cached, database)

    def _create_database(self, database: Path) -> None:
        database.mkdir(mode=0o700)
        options = [*self._database_options(), "--skip-test-db", "--skip-name-resolve"]
        self.run("mariadb-install-db", *options)
        self._launch("munged", "mariadbd")
        self._launch("slurmdbd")
        self.run("sacctmgr", "--immediate", "add", "cluster", settings.NAME)
        for daemon in ("slurmdbd", "mariadbd", "munged"):
            self.kill(daemon, signal.SIGTERM)

    def _database_options(self) -> list[str]:
        # A starting MariaDB deletes all temporary tables in its tmpdir, other servers' too.
        folders = [f"--datadir={self.folder}/database", f"--tmpdir={self.folder}/run"]
        return ["--no-defaults", *folders, *DATABASE_OPTIONS]

    def _launch(self, *daemons: str) -> None:
        for daemon in daemons:
            pid = self._keeper.spawn(self._command(daemon), self.env, self.folder / "log" / daemon)
            (self.folder / "pid" / daemon).write_text(f"{pid} {_birth(pid)}")
        for daemon in daemons:
            wait_for(lambda: self._answers(daemon), lambda: f"{daemon}:\n{self.log(daemon)}")

    def _answers(self, daemon: str) -> bool:
        if not self.pid(daemon):
            raise AssertionError(f"{daemon} ended:\n{self.log(daemon)[-4000:]}")
        address = self._address(daemon)
        with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as probe:
            if probe.connect_ex(address) != 0:
                return False
        questions = {"slurmdbd": ["sacctmgr", "show", "cluster"], "slurmctld": ["sinfo"]}
        return daemon not in questions or self.run(*questions[daemon], check=False).returncode == 0

    def _address(self, daemon: str) -> "str | tuple[str, int]":
        sockets = {"munged": "munge.sock", "mariadbd": "database/socket"}
        if daemon in sockets:
            return str(self.first.folder / sockets[daemon])
        return ("127.0.0.1", self.port(daemon))

    def _command(self, daemon: str) -> list[str]:
        if daemon in SLURMDS:
            return ["slurmd", "-D", "-N", daemon.removeprefix("slurmd-")]
        return {
            "munged": [
                *("munged", "--foreground", "--force", f"--socket={self._address('munged')}"),
                *(f"--{kind}-file={self.folder}/munge.{kind}" for kind in ("key", "pid", "seed")),
            ],
            "mariadbd": [
                *("mariadbd", *self._database_options(), "--skip-networking"),
                f"--socket={self._address('mariadbd')}",
                f"--innodb-buffer-pool-size={self._database_mb}M",
            ],
            "slurmdbd": [
                *("env", f"MYSQL_UNIX_PORT={self._address('mariadbd')}"),
                f"LD_LIBRARY_PATH={os.environ.get('SLURMDBD_LIBRARY_PATH', '')}",
                *("slurmdbd", "-D"),
            ],
            # -i: a controller that was killed young has not saved all its state files yet.
            "slurmctld": ["slurmctld", "-D", "-i"],
            # slurmrestd refuses to run as root.
            "slurmrestd": [
                *machine.as_user("labrest"),
                *("env", "SLURM_JWT=daemon"),
                "SLURMRESTD_SECURITY=disable_unshare_sysv,disable_unshare_files",
                *("slurmrestd", "-a", "rest_auth/jwt", f"127.0.0.1:{self.port('slurmrestd')}"),
            ],
        }[daemon]


def _birth(pid: int) -> Optional[str]:
    """When a process began, which tells it from a later one with its pid. None if it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
    except OSError:
        return None
