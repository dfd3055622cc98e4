"""Running budgettop, cut off from the configuration and the credentials of this machine."""

import concurrent.futures
import contextlib
import dataclasses
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from cluster import machine

from . import processes

TOP = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("BUDGETTOP", TOP / "budgettop")).resolve()
# What the leak checker writes if the process is killed while it is being checked. It is no finding.
KILLED_IN_LEAK_CHECK = re.compile(r"==\d+==Unable to get registers from thread \d+\.")


def tool(name):
    """The program built from tests/tools/NAME.c."""
    return PROGRAM.parent / "tests" / "tools" / name


@dataclasses.dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str
    seconds: float
    peak_mb: float  # measured only under a cap on memory

    def json(self):
        return json.loads(self.stdout)


def _kill(process):
    """End a process that leads a group, and whatever is left of the group."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Budgettop:
    """Call it to run the program: budgettop("show", "--json", user="ana", status=0)."""

    def __init__(self, folder):
        self.folder = folder
        self.config = folder / "budgettop.conf"
        self.journal = folder / "journal" / "journal.jsonl"
        self._reports = folder / "sanitizer-reports"
        for shared in (folder, self.journal.parent, self._reports):
            shared.mkdir(exist_ok=True)
            shared.chmod(0o777)
        self.env = {}
        self.cluster = None
        self._time_zone = "UTC"
        self._flags = []
        self._tokens = {}
        self._processes = []
        self.configure("")

    def write(self, name, content):
        """Put text or bytes in a file of the program's current folder, and return its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(0o644)
        return path

    def configure(self, text):
        """Write the site's configuration, without indentation and with this test's journal."""
        text = re.sub(r"(?m)^[ \t]+", "", text)
        if "[journal]" not in text:
            text += f"\n[journal]\npath = {self.journal}\n"
        self.write(self.config.name, text)

    def use(self, cluster, source="libslurm"):
        """Aim later runs at a cluster, through "libslurm", "rest" (alone) or "both"."""
        url = ["--url", cluster.rest_url]
        self.cluster = cluster
        self._time_zone = cluster.env.get("TZ")
        self._flags = {"libslurm": [], "rest": ["--source", "rest", *url], "both": url}[source]
        self._tokens = {}
        if self._flags:
            self._token("root")

    def home(self, user=None):
        """A user's HOME; the XDG folders are at their usual places in it."""
        home = self.folder / f"home-{user or 'root'}"
        home.mkdir(exist_ok=True)
        if user:
            shutil.chown(home, user)
        return home

    def environment(self, env=None, user=None):
        """All that the program gets. A value of None in `env` unsets a variable."""
        home = self.home(user)
        reports = f"log_path={self._reports}/report"
        variables = {
            "PATH": machine.PATH,
            "LANG": "C.UTF-8",
            "TZ": self._time_zone,
            "USER": user or "root",
            "HOME": home,
            "XDG_CONFIG_HOME": home / ".config",
            "XDG_CACHE_HOME": home / ".cache",
            "XDG_DATA_HOME": home / ".local/share",
            "XDG_STATE_HOME": home / ".local/state",
            "BUDGETTOP_CONFIG": self.config,
            # Without SLURM_CONF, libslurm would look for a controller in DNS.
            "SLURM_CONF": self.cluster.slurm_conf
            if self.cluster
            else self.folder / "no-slurm.conf",
            "SLURM_JWT": self._token(user or "root") if self._flags else None,
            "AWS_EC2_METADATA_DISABLED": "true",
            # A small quarantine keeps freed memory from counting against a cap.
            "ASAN_OPTIONS": f"{reports}:quarantine_size_mb=8:handle_abort=1",
            "UBSAN_OPTIONS": f"{reports}:print_stacktrace=1",
            "LSAN_OPTIONS": f"suppressions={self._suppressions()}:print_suppressions=0",
            **self.env,
            **(env or {}),
        }
        assert variables["SLURM_CONF"], "SLURM_CONF must stay set; name a missing file instead"
        return {name: str(value) for name, value in variables.items() if value is not None}

    def command(self, *args, user=None, program=None):
        """The words that run the program (or a tool) as a user."""
        words = [*([] if program else self._flags), *map(_word, args)]
        program = Path(program or PROGRAM)
        if user in (None, "root"):
            return [str(program), *words]
        # Other users may be unable to enter the build folder.
        copy = self.folder.parent / f"bin-{program.stat().st_mtime_ns}" / program.name
        if not copy.exists():
            copy.parent.mkdir(exist_ok=True)
            modules = program.with_name("slurm-modules")
            if modules.is_dir():
                shutil.copytree(modules, copy.with_name(modules.name), dirs_exist_ok=True)
            shutil.copy(program, copy)
            copy.chmod(0o755)
        return [*machine.as_user(user), str(copy), *words]

    def start(self, *args, env=None, user=None, program=None, **popen_options):
        """Start the program and return its Popen, with text pipes. It ends with the test."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        defaults = {**pipes, "cwd": self.folder, "encoding": "utf-8", "errors": "surrogateescape"}
        process = subprocess.Popen(
            self.command(*args, user=user, program=program),
            env=self.environment(env, user),
            start_new_session=True,
            **{**defaults, **popen_options},
        )
        self._processes.append(process)
        return process

    def __call__(self, *args, stdin="", status=None, timeout=120, memory_mb=None, **options):
        """Run to the end. The test fails past `timeout` seconds or `memory_mb` (with children),
        and if `status` is given and the exit status differs."""
        began, peak_mb = time.monotonic(), 0.0
        process = self.start(*args, encoding=None, errors=None, **options)
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            output = pool.submit(process.communicate, os.fsencode(stdin))
            try:
                while concurrent.futures.wait([output], 0.02 if memory_mb else 0.2).not_done:
                    if memory_mb:
                        peak_mb = max(peak_mb, processes.peak_mb(process.pid))
                        assert peak_mb <= memory_mb, f"{args} took over {memory_mb} MB of memory"
                    assert time.monotonic() - began < timeout, f"{args} ran for over {timeout} s"
            except BaseException:
                _kill(process)
                raise
        stdout, stderr = (os.fsdecode(data or b"") for data in output.result())
        result = Result(process.returncode, stdout, stderr, time.monotonic() - began, peak_mb)
        self.check_sanitizers()
        assert status in (None, result.returncode), (
            f"{args} exited {result.returncode}, not {status}\n"
            f"stdout: {stdout[-3000:]}\nstderr: {stderr[-3000:]}"
        )
        return result

    def check_sanitizers(self):
        """Fail if any process of this test has left a sanitizer's report."""
        reports = []
        for path in self._reports.iterdir():
            reports.append(KILLED_IN_LEAK_CHECK.sub("", path.read_text(errors="replace")).strip())
            path.unlink()
        assert not any(reports), "a sanitizer reported:\n" + "\n".join(reports)

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                _kill(process)
        self.check_sanitizers()

    def _token(self, user):
        if user not in self._tokens:
            self._tokens[user] = self.cluster.token(user)
        return self._tokens[user]

    def _suppressions(self):
        copy = self.folder.parent / "leaks.supp"
        if not copy.exists():
            shutil.copy(Path(__file__).with_name(copy.name), copy)
        return copy


def _word(argument):
    return os.fsdecode(argument) if isinstance(argument, bytes) else str(argument)
