"""Grants, refunds and prices against real Slurm."""

from decimal import Decimal

import pytest

from harness import wait_for
from harness.books import (
    BIG_JOB,
    BOOKS,
    add_account,
    bring_forward,
    budget,
    figures,
    grants,
    run_job,
    today,
)
from harness.changes import changes_only, log

pytestmark = pytest.mark.releases

SPENT = "AssocGrpCPUMinutesLimit"


@pytest.fixture(autouse=True)
def books(cluster, budgettop):
    budgettop.configure(BOOKS)
    yield
    cluster.cancel_jobs()


def max_jobs(cluster, account):
    shown = cluster.run(
        "sacctmgr", "-nP", "show", "assoc", f"account={account}", "format=user,grpjobs"
    )
    return dict(line.split("|") for line in shown.stdout.splitlines())[""]


def test_a_grant_lapses_and_a_later_one_releases_the_next_job(cluster, budgettop):
    add_account(cluster, "lapsing")
    budgettop("sync", "-y", status=0)
    budgettop("grant", "add", "lapsing", "100", "--name", "first", "-y", status=0)
    _, cost = run_job(cluster, "lapsing")
    bring_forward(budgettop, "lapsing", "first", "--ends")
    assert "sync-due" in budgettop("doctor").stdout

    with changes_only(cluster, {("lapsing", "cpu"): int(cost * 100)}):
        budgettop("sync", "-y", status=0)
    first = grants(budgettop, "lapsing")["first"]
    assert (first["state"], first["spent"], first["lapsed"]) == (
        "ended",
        f"{cost:.2f}",
        f"{100 - cost:.2f}",
    )
    row = budget(budgettop, "lapsing")
    assert (row["state"], row["ended"], row["left"]) == ("spent", True, "0.00")
    assert "1 ENDED" in budgettop("check", "-A", "lapsing", status=0).stdout
    assert 'spent_ratio{cluster="lab",holder="lapsing"' not in budgettop("metrics", status=0).stdout

    job = cluster.sbatch(f"-A lapsing {BIG_JOB}", user="ana")
    cluster.wait_for_job(job, "PENDING", SPENT)
    budgettop(
        "grant",
        "add",
        "lapsing",
        "50",
        "--name",
        "second",
        "--starts",
        "2099-01-01",
        "-y",
        status=0,
    )
    bring_forward(budgettop, "lapsing", "second", "--starts")
    assert cluster.job(job)[0] == "PENDING"
    assert f"{job}" in budgettop("sync", "-y", status=0).stdout
    cluster.wait_for_job(job, "RUNNING")
    assert figures(budgettop, "lapsing")[0] == 50
    assert "nothing is due" in budgettop("sync", "-y", status=0).stdout


def test_a_running_job_outlives_its_grant(cluster, budgettop):
    add_account(cluster, "outliving")
    cluster.sacctmgr("modify account outliving set GrpJobs=7")
    budgettop("grant", "add", "outliving", "100", "--name", "short", "-y", status=0)
    job = cluster.sbatch(f"-A outliving {BIG_JOB}", user="ana")
    cluster.wait_for_job(job, "RUNNING")
    # Once Slurm's check has killed this one, whose budget is simply spent, it has seen both.
    add_account(cluster, "canary")
    canary = cluster.sbatch("-A canary -n 1 -t 10", user="ana")
    cluster.wait_for_job(canary, "RUNNING")

    bring_forward(budgettop, "outliving", "short", "--ends")
    assert "held back for running jobs" in budgettop("sync", "-y", status=0).stdout
    cluster.set_limits("canary", "cpu=0")
    waiting = cluster.sbatch("-A outliving -n 1 -t 10", user="ana")
    cluster.wait_for_job(waiting, "PENDING", "AssocGrpJobsLimit")
    cluster.wait_for_job(canary, "TIMEOUT")
    assert cluster.job(job)[0] == "RUNNING"

    cluster.run("scancel", job)
    wait_for(lambda: "unfrozen" in budgettop("sync", "-y", status=0).stdout, "the job to be gone")
    assert max_jobs(cluster, "outliving") == "7"
    cluster.wait_for_job(waiting, "PENDING", SPENT)
    short = grants(budgettop, "outliving")["short"]
    assert Decimal(short["spent"]) + Decimal(short["lapsed"]) == 100 and short["left"] == "0.00"


def test_a_refund_restores_user_account_parent_and_qos(cluster, budgettop):
    add_account(cluster, "faculty", users=())
    add_account(cluster, "group", "faculty")
    add_account(cluster, "other")
    cluster.sacctmgr("add qos pot")
    cluster.sacctmgr("modify account group set qos+=pot")
    holders = ["group/ana", "group", "faculty", "qos:pot"]
    for holder in (*holders, "other"):
        cluster.set_limits(holder, "cpu=10000")
    cluster.set_limits("group", "billing=20000")
    budgettop("sync", "-y", status=0)
    job, cost = run_job(cluster, "group", "--qos pot -w hpc2", "sleep 3; false", "FAILED")
    kept, kept_cost = run_job(cluster, "group", "--qos pot -w hpc1")

    chosen = ["refund", "--node", "hpc[2]", "--state", "failed", "--from", today(), "-A", "group"]
    listed = budgettop(*chosen, "--dry-run", status=0).stdout
    assert f"  {job} " in listed and f"${cost:.2f}" in listed and f"  {kept} " not in listed
    minutes = int(cost * 100)
    raised = {(holder, "cpu"): 10000 + minutes for holder in holders}
    with changes_only(cluster, {**raised, ("group", "billing"): 20000 + minutes}):
        budgettop(*chosen, "-y", "--reason", "bad node", status=0)
    for holder in holders:
        assert figures(budgettop, holder) == (100, kept_cost, 100 - kept_cost)
    assert "100% of job" in budgettop("refund", job, "-y", status=1).stderr

    budgettop("recharge", kept, "--to", "other", "-y", status=0)
    assert figures(budgettop, "faculty") == (100, 0, 100)
    assert (
        figures(budgettop, "other")
        == figures(budgettop, "qos:pot")
        == (100, kept_cost, 100 - kept_cost)
    )
    row = log(budgettop, "group")[-1]
    assert row["action"] == "recharge" and row["slurm_log"] == "confirmed"


def test_a_new_price_leaves_what_is_left(cluster, budgettop):
    add_account(cluster, "priced")
    cluster.set_limits("priced/ana", "cpu=5000")
    budgettop("grant", "add", "priced", "100", "--name", "nsf", "-y", status=0)
    run_job(cluster, "priced")
    before = {holder: figures(budgettop, holder) for holder in ("priced", "priced/ana")}

    budgettop.configure(f"{BOOKS}[account priced]\nprice from 2099-01-01 = 6.6\n")
    ahead = budgettop("sync", "--dry-run", "--on", "2099-01-01", "--json", status=0).json()
    rows = [row for row in ahead["books"] if row["holder"] in before]
    assert len(rows) == 2
    assert all(0 <= Decimal(row["old_left"]) - Decimal(row["new_left"]) <= 0.11 for row in rows)
    assert cluster.limits("priced")["cpu"] == 10000

    budgettop.configure(f"{BOOKS}[account priced]\nprice from {today()} = 6.6\n")
    assert figures(budgettop, "priced") == before["priced"]
    budgettop("sync", "-y", status=0)
    for holder, (amount, spent, left) in before.items():
        now = figures(budgettop, holder)
        assert now[:2] == (amount, spent) and 0 <= left - now[2] <= Decimal("0.11")
        assert budget(budgettop, holder)["price"] == "6.6"
    assert cluster.limits("priced")["cpu"] < 1000


def test_an_edit_and_a_lost_counter_are_noticed(cluster, budgettop):
    add_account(cluster, "losing")
    budgettop("grant", "add", "losing", "100", "--name", "nsf", "-y", status=0)
    _, cost = run_job(cluster, "losing")
    cluster.set_limits("losing", "cpu=12000")
    assert (
        "$20.00 added as an adjustment for an edit by root"
        in budgettop("sync", "-y", status=0).stdout
    )

    cluster.sacctmgr("modify account losing set RawUsage=0")
    wait_for(lambda: not cluster.usage("losing").get("cpu"), "the reset")
    assert "losing is left alone" in budgettop("sync", "-y", status=0).stderr
    assert "counter-lost" in budgettop("doctor", status=1).stdout
    budgettop("sync", "--restore", "-y", status=0)
    assert figures(budgettop, "losing") == (120, cost, 120 - cost)


def test_a_freeze_holds_new_jobs_and_is_logged(cluster, budgettop):
    add_account(cluster, "icy")
    with changes_only(cluster, {("icy", "grp_jobs"): "0"}):
        budgettop("freeze", "icy", "--reason", "audit", "-y", status=0)
    job = cluster.sbatch("-A icy -n 1 -t 10", user="ana")
    cluster.wait_for_job(job, "PENDING", "AssocGrpJobsLimit")
    assert budget(budgettop, "icy")["state"] == "frozen"
    row = log(budgettop, "icy")[-1]
    assert (row["action"], row["user"], row["reason"], row["books"]) == (
        "freeze",
        "root",
        "audit",
        "frozen",
    )
    assert "may not change" in budgettop("unfreeze", "icy", "-y", user="ana", status=1).stderr
    budgettop("unfreeze", "icy", "-y", status=0)
    cluster.wait_for_job(job, "RUNNING")


def test_a_user_sees_grants_but_no_address(cluster, budgettop):
    add_account(cluster, "public")
    sheet = budgettop.write(
        "grants.csv", "account,name,amount,email\npublic,nsf,100,pi@example.org\n"
    )
    budgettop("grant", "import", sheet, "-y", status=0)
    assert grants(budgettop, "public")["nsf"]["email"] == "pi@example.org"
    exported = budgettop.write("again.csv", budgettop("grant", "--csv", status=0).stdout)
    assert "No change" in budgettop("grant", "import", exported, "-y", status=0).stdout
    budgettop("charge", "public", "0", "--reason", "disk", "-y", status=1)
    budgettop("charge", "public", "7", "--credit", "--reason", "outage", "-y", status=0)
    shown = budgettop.write("show.csv", budgettop("show", "--csv", status=0).stdout)
    assert "No change" in budgettop("apply", shown, "-y", status=0).stdout

    budgettop.journal.chmod(0o660)
    seen = grants(budgettop, "public", user="ana")["nsf"]
    assert (seen["left"], seen["email"]) == ("100.00", None)
    assert budget(budgettop, "public", user="ana")["budget"] == "107.00"


def test_slurmrestd_does_what_it_can_and_refuses_the_rest_by_name(cluster, budgettop):
    if cluster.release < "24.11":
        pytest.skip("slurmrestd cannot change one limit safely before 24.11")
    add_account(cluster, "remote")
    cluster.set_limits("remote/ana", "cpu=5000")
    cluster.set_limits("remote", "cpu=6000")
    budgettop("sync", "-y", status=0)
    job, _ = run_job(cluster, "remote")
    budgettop.use(cluster, "rest")
    if cluster.release < "26.05":
        assert "whether usage decays" in budgettop("sync", "-y", status=1).stderr
        return
    with changes_only(cluster, {("remote", "cpu"): 16000}):
        budgettop("grant", "add", "remote", "100", "--name", "nsf", "-y", status=0)
    with changes_only(cluster, {}):
        for refused in (["freeze", "remote"], ["refund", job], ["nodecay", "remote"]):
            stderr = budgettop(*refused, "-y", status=1).stderr
            assert "slurmrestd" in stderr and "--source libslurm" in stderr, refused
        budgettop.use(cluster, "rest")
        if cluster.release < "26.05":
            assert "--source libslurm" in budgettop("sync", "-y", status=1).stderr
        else:
            budgettop("sync", "-y", status=0)
