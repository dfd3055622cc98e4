"""budgettop in a terminal: a tmux server of its own, with one window."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from cluster import machine
from cluster.keeper import descendants
from cluster.waiting import wait_for

from . import processes

TMUX_CONF = """
set -g status off
set -g default-terminal tmux-256color
set -g remain-on-exit on
set -gq remain-on-exit-format ''
"""
TMUX_ENV = {"PATH": machine.PATH, "LANG": "C.UTF-8", "SHELL": "/bin/sh", "PS1": "$ "}

# Without readline, which would set modes of the terminal that the program has left wrong.
SHELL = ["bash", "--norc", "--noediting", "+o", "history"]

# A key that follows Escape sooner than curses' ESCDELAY would be read as one sequence with it.
ESCAPE_PAUSE_SECONDS = 0.2


class Console:
    """With in_shell, the program is started from an interactive bash, which allows Ctrl-Z."""

    def __init__(
        self,
        keeper,
        budgettop,
        *args,
        size=(80, 24),
        env=None,
        user=None,
        in_shell=False,
        **options,
    ):
        self._budgettop = budgettop
        self._folder = Path(tempfile.mkdtemp(prefix="tmux-", dir=keeper.folder))
        self._client = ["tmux", "-u", "-S", str(self._folder / "socket")]
        conf = self._folder / "tmux.conf"
        conf.write_text(TMUX_CONF)
        server = [*self._client, "-f", str(conf), "-D"]
        self._server_pid = keeper.spawn(server, TMUX_ENV, self._folder / "log")
        wait_for(self._server_answers, "tmux to start")

        variables = budgettop.environment({"TERM": "tmux-256color", **(env or {})}, user)
        assignments = [f"{name}={value}" for name, value in variables.items()]
        command = ["env", "-i", *assignments, *budgettop.command(*args, user=user, **options)]
        pid_file, script = self._folder / "pid", self._folder / "run"
        pid_file.touch()
        script.write_bytes(os.fsencode(f"echo $$ >{pid_file}\nexec {shlex.join(command)}\n"))
        first = SHELL if in_shell else ["sh", script]
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "-c", budgettop.folder, *first)
        if in_shell:
            self.type(f"sh {script}\n")
        self.pid = int(wait_for(pid_file.read_text, "the program to start"))

    def tmux(self, *args):
        """Run a tmux command on this console's server, and return its output."""
        words = [*self._client, "-N", *map(str, args)]
        return subprocess.check_output(words, env=TMUX_ENV).decode(errors="replace")

    def query(self, variable):
        """A tmux format variable, such as "alternate_on", "cursor_flag" or "pane_tty"."""
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def keys(self, *names):
        """Press keys, named as in tmux: "j", "Enter", "Escape", "Down", "C-c", "F1"."""
        for name in names:
            if len(name) == 1:
                self.type(name)
            else:
                self.tmux("send-keys", name)
            if name == "Escape":
                time.sleep(ESCAPE_PAUSE_SECONDS)

    def type(self, text):
        """Send text or bytes as they are."""
        data = os.fsencode(text)
        for start in range(0, len(data), 500):
            self.tmux("send-keys", "-H", *data[start : start + 500].hex(" ").split())

    def paste(self, text, brackets=True):
        """Paste text or bytes; tmux adds brackets only if the program has asked for them."""
        path = self._folder / "paste"
        path.write_bytes(os.fsencode(text))
        self.tmux("load-buffer", path, ";", "paste-buffer", *(["-p"] if brackets else []))

    def confirm(self):
        """Wait for a plan, which ignores keys that come before it is shown, and apply it."""
        self.wait_for("y Apply")
        self.type("y")

    def screen(self, colours=False):
        """What the terminal shows; with colours, including their escape sequences."""
        return self.tmux("capture-pane", "-p", *(["-e"] if colours else []))

    def wait_for(self, *wanted, timeout=60):
        """Return a screen that has it all: texts, compiled patterns, or predicates."""

        def matches(item, screen):
            if isinstance(item, re.Pattern):
                return item.search(screen)
            return item(screen) if callable(item) else item in screen

        def has_all(screen):
            return all(matches(item, screen) for item in wanted)

        def shown():
            ended = self.query("pane_dead") == "1"
            if has_all(glimpse := self.screen()):
                # Tests go on to ask what else it has, and a glimpse may be of half a paint.
                whole = self._screen_at_rest()
                return whole if has_all(whole) else glimpse
            self._budgettop.check_sanitizers()
            assert not ended, f"the program ended without showing {wanted}:\n{glimpse}"

        return wait_for(shown, lambda: f"{wanted} on this screen:\n{self.screen()}", timeout)

    def wait_until_gone(self, text, timeout=60):
        return self.wait_for(lambda screen: text not in screen, timeout=timeout)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def exit_status(self, timeout=60):
        """Wait for the end, and return the status, or minus the number of a fatal signal."""

        def ending():
            # tmux can miss a SIGCHLD while it updates utmp.
            os.kill(self._server_pid, signal.SIGCHLD)
            fatal_signal = self.query("pane_dead_signal")
            return f"-{fatal_signal}" if fatal_signal else self.query("pane_dead_status")

        status = wait_for(ending, lambda: f"the program to end:\n{self.screen()}", timeout)
        self._budgettop.check_sanitizers()
        return int(status)

    def hang_up(self):
        """Take the terminal away, as a dropped SSH connection does."""
        self.tmux("kill-server")
        self._server_pid = None

    def close(self):
        if self._server_pid:
            for pid in [*descendants(self._server_pid), self._server_pid]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self._server_pid = None

    def _screen_at_rest(self):
        """A program that is busy for longer than any paint takes is looked at as it is."""
        with contextlib.suppress(AssertionError):
            wait_for(lambda: processes.state(self.pid) != "R", "the end of a paint", 2)
        return self.screen()

    def _server_answers(self):
        probe = [*self._client, "-N", "show-options", "-gv", "remain-on-exit"]
        return subprocess.run(probe, env=TMUX_ENV, capture_output=True).stdout == b"on\n"
