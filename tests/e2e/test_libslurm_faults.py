"""Daemons that are paused or dead: commands give up and say why, and the console outlives it."""

import contextlib
import itertools
import os
import re
import signal

import pytest

from harness import descendants, wait_for
from harness.processes import is_alive
from harness.source import ask

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = "MessageTimeout=3"
IMPATIENT = "[slurm]\ntimeout = 6\npoll = 1\n[money]\ntres = cpu\nprice = 60"
STALE = re.compile(r"(?i)stale")
AGE = re.compile(r"\d+ (s|min)\b")
FROM_LIBSLURM = re.compile(r"error:|fatal:|slurm_\w+|symbol")

new_limits = itertools.count(701)


@pytest.fixture(autouse=True)
def impatient(budgettop):
    budgettop.configure(IMPATIENT)


@contextlib.contextmanager
def fault(cluster, daemon, state):
    if state == "paused":
        with cluster.paused(daemon):
            yield
        return
    # A munged that is killed leaves its socket, which libslurm then tries for most of a minute.
    cluster.kill(daemon, signal.SIGKILL if daemon == "munged" else signal.SIGTERM)
    try:
        yield
    finally:
        cluster.restart(daemon)


def write(budgettop, holder, status):
    env = {"TIMEOUT_SECONDS": 6 if status else 60}
    return ask(budgettop, "write", "lab", f"set|{holder}|node|none|5", env=env, status=status)


def assert_one_plain_line(result, cause):
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1, result.stderr
    assert not FROM_LIBSLURM.search(result.stderr), result.stderr


def assert_follows_the_cluster(cluster, screen):
    minutes = next(new_limits)
    cluster.set_limits("paid", f"cpu={minutes}")
    screen.wait_for(f"${minutes}", lambda text: not STALE.search(text), timeout=90)


def assert_answers_keys(screen):
    screen.type("/pcdef")
    screen.wait_until_gone("science")
    screen.keys("Escape")
    screen.wait_for("science")


@pytest.mark.parametrize(
    "daemon, state, cause",
    [
        ("slurmctld", "paused", "slurmctld is not answering"),
        ("slurmctld", "dead", "slurmctld"),
        ("munged", "dead", "munge"),
    ],
)
def test_reading_fails_with_the_cause_and_recovers(
    cluster, budgettop, console, daemon, state, cause
):
    screen = console(size=(160, 24))
    screen.wait_for("science")
    with fault(cluster, daemon, state):
        assert_one_plain_line(budgettop("show", status=1), cause)
        text = screen.wait_for(STALE, AGE, cause, "science")
        assert not FROM_LIBSLURM.search(text), text
        assert_answers_keys(screen)
    assert_follows_the_cluster(cluster, screen)


def test_a_write_while_slurmctld_is_paused_is_uncertain(cluster, budgettop):
    with cluster.paused("slurmctld"):
        result = write(budgettop, "chem/ana", status=3)
    assert_one_plain_line(result, "timed out after 6 s: slurmctld or slurmdbd is not answering")
    ((stored, _),) = ask(budgettop, "stored", "lab", "set|chem/ana|node|0|0").json()
    assert stored == cluster.limits("chem/ana")["node"] == 5


def test_a_write_needs_no_slurmctld(cluster, budgettop):
    with fault(cluster, "slurmctld", "dead"):
        write(budgettop, "bio/ben", status=0)
    assert cluster.limits("bio/ben") == {"node": 5}


def test_a_write_without_munge_names_it(cluster, budgettop):
    with fault(cluster, "munged", "dead"):
        result = write(budgettop, "bio/pi_bio", status=1)
    assert_one_plain_line(result, "munge")
    assert cluster.limits("bio/pi_bio") == {}


def test_a_worker_that_dies_or_sticks_is_replaced(cluster, console):
    screen = console(size=(160, 24))
    for number in (signal.SIGKILL, signal.SIGSTOP):
        assert_follows_the_cluster(cluster, screen)
        for pid in descendants(screen.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
    assert_answers_keys(screen)
    assert_follows_the_cluster(cluster, screen)


def test_a_worker_has_no_terminal_and_dies_with_the_console(cluster, console):
    screen = console()
    screen.wait_for("science")
    terminal = screen.query("pane_tty")

    def is_detached(pid):
        streams = [os.readlink(f"/proc/{pid}/fd/{number}") for number in range(3)]
        return terminal not in streams and os.getsid(pid) != os.getsid(screen.pid)

    def detached_workers():
        workers = [pid for pid in descendants(screen.pid) if is_alive(pid)]
        # A worker that sticks is replaced at any moment.
        with contextlib.suppress(OSError):
            return all(map(is_detached, workers)) and workers

    with cluster.paused("slurmctld"):
        screen.wait_for(STALE)
        workers = wait_for(detached_workers, "a worker that has let go of the terminal")
        os.kill(screen.pid, signal.SIGKILL)
        wait_for(lambda: not any(map(is_alive, workers)), "the worker to end")


@pytest.mark.parametrize(
    "state, status, cause",
    [("paused", 3, "slurmdbd is not answering"), ("dead", 1, "slurmdbd cannot be reached")],
)
def test_without_slurmdbd_budgets_are_still_shown_but_not_changed(
    cluster, budgettop, console, state, status, cause
):
    with fault(cluster, "slurmdbd", state):
        screen = console(size=(160, 24))
        change = budgettop.start("set", "science", "90", "--yes")
        past = ask(budgettop, "history", 0, 86400, "", env={"TIMEOUT_SECONDS": 6}, status=1)
        assert_one_plain_line(past, cause)
        assert "science" in budgettop("show", status=0).stdout
        message = change.communicate(timeout=120)[1]
        assert change.returncode == status and cause in message, message
        text = screen.wait_for("science")
        assert not FROM_LIBSLURM.search(text), text
        assert_answers_keys(screen)
    assert cluster.limits("science") == {}
