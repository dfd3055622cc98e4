"""Grants and freezes through the console, on a real cluster."""

import pytest

from harness.books import BIG_JOB, BOOKS, add_account, grants


@pytest.mark.releases
def test_add_freeze_and_end_by_key(cluster, budgettop, console):
    budgettop.configure(BOOKS)
    add_account(cluster, "keyed")
    screen = console()
    screen.wait_for("ACCOUNT")
    screen.type("/keyed\n")
    screen.wait_for("─ keyed ─")

    screen.type("A100\nnsf\n2099-06-30\n")
    screen.confirm()
    screen.wait_for("Done", "nsf  $100.00 of $100.00  ends 30 Jun 2099")
    assert cluster.limits("keyed") == {"cpu": 10000}

    screen.type("F")
    screen.confirm()
    screen.wait_for("FROZEN", "Frozen by root")
    job = cluster.sbatch(f"-A keyed {BIG_JOB}", user="ana")
    cluster.wait_for_job(job, "PENDING", "AssocGrpJobsLimit")
    cluster.cancel_jobs()
    screen.type("F")
    screen.confirm()
    screen.wait_until_gone("FROZEN")

    screen.type("E")
    screen.confirm()
    screen.wait_for("ENDED", "$100.00 lapsed")
    assert cluster.limits("keyed") == {"cpu": 0}
    assert grants(budgettop, "keyed")["nsf"]["state"] == "ended"
    screen.type("5")
    screen.wait_for("unfrozen", "nsf ends")


def test_a_grant_in_a_qos_waits_for_the_database(cluster, budgettop, console):
    budgettop.configure(BOOKS)
    add_account(cluster, "kept")
    budgettop("set", "kept", "50", "-y", status=0)
    budgettop("nodecay", "kept", "-y", status=0)
    screen = console()
    screen.wait_for("ACCOUNT")
    screen.type("/kept\n")
    screen.wait_for("kept in qos:kept-lab")

    screen.type("A25\ntop-up\n\n")
    screen.wait_for("new grant top-up")
    screen.confirm()
    screen.wait_for("Done", "Budget $75.00")
    assert cluster.limits("qos:kept-lab") == {"cpu": 7500}
