"""A write that is cut off leaves all of its plan or none, and the log ends up saying which."""

import os
import re
import resource
import signal

import pytest

from harness import tool, wait_for
from harness.changes import CENTS, log, records

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = "MessageTimeout=3"
MOVE = ["move", "bio", "qos:grant", "1", "--yes"]


class Ledger:
    """Follows two budgets between which dollars are moved."""

    def __init__(self, cluster, budgettop):
        self.cluster, self.budgettop = cluster, budgettop
        budgettop.configure(CENTS)
        cluster.set_limits("bio", "cpu=100000")
        cluster.set_limits("qos:grant", "cpu=0")
        self.moves = 0
        budgettop("0", "all", *MOVE, program=tool("interrupted"), status=0)
        self.steps = int((budgettop.folder / "steps").read_text())
        assert self.check()

    def check(self):
        """Start budgettop again, and compare its log with Slurm. True if the last move happened."""
        rows = [row for row in log(self.budgettop) if row["entry"] and row["holder"] == "bio"]
        given = 100000 - self.cluster.limits("bio")["cpu"]
        assert given == self.cluster.limits("qos:grant")["cpu"], "half of a move was applied"
        assert {row["outcome"] for row in rows} <= {"applied", "failed"}
        assert given == 100 * sum(row["outcome"] == "applied" for row in rows)
        before, self.moves = self.moves, given // 100
        return self.moves > before


@pytest.fixture
def ledger(cluster, budgettop):
    return Ledger(cluster, budgettop)


def test_the_writer_is_killed_at_each_step(budgettop, ledger):
    applied = []
    for step in range(1, ledger.steps + 1):
        budgettop(step, "all", *MOVE, program=tool("interrupted"), status=-signal.SIGKILL)
        applied.append(ledger.check())
    assert applied == sorted(applied) and not applied[0] and applied[-1]
    settled = {row["outcome"] for row in records(budgettop) if row.get("settled")}
    assert settled == {"applied", "failed"}


def test_a_lost_outcome_exits_3_and_is_not_repeated(cluster, budgettop, ledger):
    keyed = [*MOVE, "--id", "once"]
    lost = budgettop(ledger.steps - 2, "writer", *keyed, program=tool("interrupted"), status=3)
    assert "entry 2" in lost.stderr
    assert records(budgettop)[-1]["outcome"] == "unknown"
    # A colleague's later change must not hide what happened.
    cluster.set_limits("bio", "cpu=5")
    again = budgettop(*keyed, status=0)
    assert "Slurm has it" in again.stderr and "done before" in again.stdout
    assert cluster.limits("qos:grant")["cpu"] == 200


def test_ctrl_c_says_that_the_write_goes_on_and_its_lock_is_named(budgettop, ledger):
    paused = budgettop.write("paused", "")
    process = budgettop.start(3, "pause", *MOVE, program=tool("interrupted"))
    writer = int(wait_for(paused.read_text, "the writer to pause"))
    budgettop.configure(f"{CENTS}[slurm]\ntimeout = 1\n")
    try:
        assert f"root (interrupted, process {process.pid}) has held" in budgettop("log").stderr
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == -signal.SIGINT and "the write goes on" in process.stderr.read()
        assert re.search(r"root on \S+ \(entry 2\) has held", budgettop("log").stderr)
    finally:
        os.kill(writer, signal.SIGCONT)
    budgettop.configure(CENTS)
    assert ledger.check()


def test_the_console_says_that_an_outcome_was_not_journalled(cluster, budgettop, console):
    budgettop.configure(CENTS)
    cluster.set_limits("bio", "cpu=100")
    budgettop("raise", "bio", "1", "--yes", status=0)
    screen = console()
    screen.wait_for("science")
    intent_bytes = budgettop.journal.read_text().index("\n") + 1
    room = budgettop.journal.stat().st_size + intent_bytes
    resource.prlimit(screen.pid, resource.RLIMIT_FSIZE, (room, room))
    screen.type("/bio\n+1\n")
    screen.wait_for("Raise bio on lab")
    screen.type("y")
    screen.wait_for("Done, but not journalled", "$2.00 -> $3.00", "the outcome of entry 2")
    assert [row["outcome"] for row in log(budgettop) if row["entry"]] == ["applied"] * 2


def test_slurmdbd_restarts_in_the_middle_of_a_plan(cluster, budgettop, ledger):
    paused = budgettop.folder / "paused"
    statuses = set()
    for step in sorted({2, *(ledger.steps * fifth // 5 for fifth in range(1, 5))}):
        paused.write_text("")
        process = budgettop.start(step, "pause", *MOVE, program=tool("interrupted"))
        pid = int(wait_for(paused.read_text, "the writer to pause"))
        cluster.kill("slurmdbd")
        cluster.restart("slurmdbd")
        os.kill(pid, signal.SIGCONT)
        status = process.wait(120)
        statuses.add(status)
        assert status in ((0, 3) if ledger.check() else (1, 3)), process.stderr.read()
        # The controller hears of no change until it is known to the new slurmdbd.
        cluster.restart("slurmctld")
    assert statuses - {0}
