"""Follows a page of the manual on a test cluster, as a reader would."""

import configparser
import datetime
import os
import pty
import re
import shlex
from typing import NamedTuple

from cluster import settings
from cluster.waiting import wait_for

from .program import TOP

# The month in which the manual's examples take place.
MANUAL_MONTH = datetime.date(2026, 12, 1)
MONTH_NAMES = "|".join(f"{datetime.date(2026, month, 1):%B}" for month in range(1, 13))
MOMENT = re.compile(rf"\d{{4}}-\d\d(-\d\d)?|({MONTH_NAMES}) \d{{4}}")
# These only read, and what they show comes a moment after the command before them.
PATIENT = re.compile(r"squeue|budgettop statement|sudo budgettop doctor")


class Step(NamedTuple):
    """A command with the output that the page shows, or with none, lines for the configuration."""

    command: str
    text: str


def sections(page):
    """The steps under each second-level heading."""
    parts = re.split(r"(?m)^## (.*)\n", (TOP / "doc" / page).read_text())
    return {title: list(_steps(text)) for title, text in zip(parts[1::2], parts[2::2])}


def _steps(text):
    for kind, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", text):
        assert kind in ("console", "ini"), f"a block of {kind!r} would not be tested"
        if kind == "ini":
            yield Step("", block)
        else:
            yield from map(Step._make, re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block))


def shows(expected, printed):
    """Whether that was printed, where "..." is anything, and so is each date."""
    pieces = MOMENT.sub("WHEN", expected).replace("...\n", "...").split("...")
    pattern = ".*".join(map(re.escape, pieces))
    return re.fullmatch(pattern, MOMENT.sub("WHEN", printed), re.S) is not None


def moved_to_today(text):
    """Days ahead stay ahead, and the manual's own month and the one before are today's."""
    first = datetime.date.today().replace(day=1)
    months = {"2026-12": first, "2026-11": first - datetime.timedelta(days=1)}
    years = first.year - MANUAL_MONTH.year

    def moved(date):
        if date[0] in months:
            return f"{months[date[0]]:%Y-%m}"
        return f"{int(date[1]) + years + 1}{date[2]}"

    return re.sub(r"\b(202[678])(-\d\d)\b", moved, text)


def with_lines(conf, lines):
    """As an admin adds them: what follows a partition's name goes on its own line."""
    for line in filter(None, (line.partition("#")[0].strip() for line in lines)):
        if line.startswith("PartitionName="):
            name, more = line.split(" ", 1)
            conf = re.sub(f"(?m)^{name} .*", lambda own, more=more: f"{own[0]} {more}", conf)
        else:
            conf = settings.merge(conf, *line.split())
    return conf


def edit_slurm_conf(cluster, lines):
    cluster.slurm_conf.write_text(with_lines(cluster.slurm_conf.read_text(), lines))


def conf_lines(printed):
    return re.findall(r"(?m)^ *([A-Z]\w+=.*)", printed)


class Reader:
    """Types the commands into a shell on a terminal, and answers yes. The machine's own folders
    are replaced by the test's, and systemctl by what it would start."""

    def __init__(self, budgettop, cluster, user="root"):
        self.budgettop, self.cluster, self.user = budgettop, cluster, user
        self.printed = []
        self.words = {}  # for the page's own, such as a job's number
        self._places = {
            "/etc/budgettop.conf": budgettop.config,
            "/var/lib/budgettop": budgettop.journal.parent,
            "/etc/slurm": cluster.slurm_conf.parent,
            "/etc/profile.d": budgettop.folder,
            "/srv/backup": budgettop.home(),
            "contrib": TOP / "contrib",
        }

    def follow(self, steps):
        for step in steps:
            if not step.command:
                self._configure(moved_to_today(step.text))
            elif PATIENT.match(step.command):
                wait_for(lambda step=step: self._shows(step), lambda step=step: self._unlike(step))
            else:
                assert self._shows(step), self._unlike(step)

    def _shows(self, step):
        status, printed = self._run(step.command)
        for name, place in self._places.items():
            printed = printed.replace(str(place), name)
        self.printed.append(printed)
        return status == 0 and (not step.text or shows(step.text, printed))

    def _unlike(self, step):
        return f"$ {step.command}\n{step.text}\nbut it printed:\n{self.printed[-1]}"

    def _configure(self, text):
        config = configparser.ConfigParser(delimiters="=", interpolation=None)
        config.read_string(self.budgettop.config.read_text())
        config.read_string(text)
        with self.budgettop.config.open("w") as file:
            config.write(file)

    def _run(self, command):
        user = "root" if command.startswith("sudo ") else self.user
        command = moved_to_today(command.removeprefix("sudo "))
        if command.startswith("systemctl "):
            return self._systemctl(*command.split()[1:])
        names = {**self._places, **self.words}
        command = re.sub("|".join(map(re.escape, names)), lambda x: str(names[x[0]]), command)
        if command.startswith("budgettop init"):
            command += f" --journal {self.budgettop.journal}"
        program = shlex.quote(self.budgettop.command(user=user)[-1])
        typing, terminal = pty.openpty()
        os.write(typing, b"y\n")
        script = f'exec 2>&1; budgettop() {{ {program} "$@"; }}; {command}'
        shell = self.budgettop.start("-c", script, program="/bin/bash", user=user, stdin=terminal)
        printed = shell.communicate(timeout=120)[0]
        os.close(typing)
        os.close(terminal)
        self.budgettop.check_sanitizers()
        return shell.returncode, printed.replace("[y/N] ", "[y/N] y\n")

    def _systemctl(self, action, *words):
        if action == "restart":
            self.cluster.restart(words[-1])
        else:
            assert (TOP / "contrib/systemd" / words[-1]).exists()
        return 0, ""
