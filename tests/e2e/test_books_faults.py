"""sync and refund are killed at each step of their write; a rerun applies each once."""

import signal

import pytest

from harness import tool
from harness.books import BOOKS, add_account, figures, grants, run_job, today
from harness.changes import records

pytestmark = pytest.mark.releases


def steps_of(budgettop, *command):
    budgettop("0", "all", *command, program=tool("interrupted"), status=0)
    return int((budgettop.folder / "steps").read_text())


def kill_and_rerun(budgettop, step, *command):
    budgettop(step, "all", *command, program=tool("interrupted"), status=-signal.SIGKILL)
    budgettop(*command, status=0)


def assert_both_outcomes_were_settled(budgettop):
    assert {row["outcome"] for row in records(budgettop) if row.get("settled")} == {
        "applied",
        "failed",
    }


def test_sync_is_killed_at_each_step(cluster, budgettop):
    """Each round has one price that is due, which halves or doubles two limits."""
    add_account(cluster, "synced")
    budgettop.configure(BOOKS)
    cluster.set_limits("synced/ana", "cpu=4000")
    budgettop("grant", "add", "synced", "100", "--name", "nsf", "-y", status=0)
    budgettop("sync", "-y", status=0)

    def make_due(number):
        price = "1.20" if number % 2 == 0 else "0.60"
        budgettop.configure(
            f"{BOOKS}[account synced]\nprice from {1971 + number}-01-01 = {price}\n"
        )
        return 5000 if number % 2 == 0 else 10000

    make_due(0)
    for step in range(1, steps_of(budgettop, "sync", "-y") + 1):
        limit = make_due(step)
        kill_and_rerun(budgettop, step, "sync", "-y")
        assert cluster.limits("synced")["cpu"] == limit
        assert cluster.limits("synced/ana")["cpu"] == limit * 2 // 5
    assert today() > f"{1971 + step}", "the prices of this test must lie in the past"
    assert figures(budgettop, "synced") == (100, 0, 100)
    assert grants(budgettop, "synced")["nsf"]["left"] == "100.00"
    kinds = {
        posting.get("kind") for row in records(budgettop) for posting in row.get("postings", [])
    }
    assert "adjustment" not in kinds
    assert_both_outcomes_were_settled(budgettop)


def test_refund_is_killed_at_each_step(cluster, budgettop):
    add_account(cluster, "refunded")
    budgettop.configure(BOOKS)
    cluster.set_limits("refunded/ana", "cpu=4000")
    budgettop("grant", "add", "refunded", "100", "--name", "nsf", "-y", status=0)
    _, cost = run_job(cluster, "refunded")
    refund = ["refund", "-A", "refunded", "-y"]

    for step in range(1, steps_of(budgettop, *refund) + 1):
        budgettop("undo", "-y", status=0)
        kill_and_rerun(budgettop, step, *refund)
        assert cluster.limits("refunded")["cpu"] == 10000 + cost * 100
        assert cluster.limits("refunded/ana")["cpu"] == 4000 + cost * 100
    assert figures(budgettop, "refunded") == (100, 0, 100)
    assert_both_outcomes_were_settled(budgettop)
