"""A QOS has one limit for two real controllers on one slurmdbd: lab, the host's, and east."""

import contextlib

import pytest

from harness import wait_for
from harness.books import BOOKS, budget, move_to_last_month, run_job, today

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = "MessageTimeout=3"
PRICES = f"{BOOKS}[money east]\nprice = 1.20\n"


def doubled_from(day):
    return f"{BOOKS}price from {day} = 1.20\n[money east]\nprice = 1.20\nprice from {day} = 2.40\n"


@pytest.fixture(autouse=True)
def prices(budgettop, cluster, east):
    budgettop.configure(PRICES)


def add_qos(cluster, name, *users):
    """With 60,000 minutes, as the QOS of the partition thin on each of `users`."""
    cluster.sacctmgr(f"add qos {name} flags=NoDecay GrpTRESMins=cpu=60000")
    for each in users:
        wait_for(lambda each=each: name in each.scontrol("show assoc_mgr flags=qos"), "the QOS")
        each.scontrol(f"update PartitionName=thin QOS={name}")


def add_account(cluster, name):
    cluster.sacctmgr(f"add account {name} cluster={cluster.name} GrpTRESMins=cpu=10000")


@contextlib.contextmanager
def dead(east):
    east.kill("slurmctld")
    try:
        wait_for(lambda: east.sacctmgr("show cluster east format=ControlPort") == "0\n", "its end")
        yield
    finally:
        east.restart("slurmctld")


def findings(budgettop, *words):
    rows = budgettop("doctor", "--json", *words).json()["findings"]
    return {(row["code"], row["subject"]) for row in rows}


def test_a_partitions_qos_is_shared(cluster, east, budgettop):
    add_qos(cluster, "both", cluster, east)
    for name in ("lab", "east"):
        refused = budgettop("grant", "add", "qos:both", "5", "--name", "g", "-M", name, "-y")
        assert refused.returncode == 1 and "other clusters use qos:both too" in refused.stderr
        assert ("qos-shared", "qos:both") in findings(budgettop, "-M", name)
    plan = budgettop("raise", "qos:both", "1", "--dry-run", "--json", status=0).json()
    assert "can be spent once on each" in plan["warnings"][0]


def test_a_new_price_is_posted_once_and_the_month_closes(cluster, east, budgettop):
    add_qos(cluster, "pool", cluster, east)
    add_qos(cluster, "unused")
    add_account(cluster, "kept")
    budgettop("nodecay", "kept", "-y", status=0)
    budgettop("sync", "-M", "all", "-y", status=0)
    day = move_to_last_month(budgettop, "kept")
    budgettop.configure(doubled_from(day.replace(day=20)))

    said = budgettop("sync", "-y", status=0).stdout
    assert said.count("qos:pool keeps its limit") == 2 and "left alone" not in said
    assert cluster.limits("qos:pool") == cluster.limits("qos:unused") == {"cpu": 60000}
    assert cluster.limits("qos:kept-lab") == {"cpu": 5000}
    row = budget(budgettop, "qos:pool")
    assert (row["budget"], row["left"], row["due"]) == ("1200.00", "1200.00", None)
    again = budgettop("sync", "-y", "--json", status=0).json()["clusters"]
    assert [each["result"] for each in again.values()] == ["unchanged"] * 2
    for name in again:
        assert "sync-due" not in {code for code, _ in findings(budgettop, "-M", name)}
    budgettop("close", f"{day:%Y-%m}", "--output", budgettop.folder / "out", "-y", status=0)


def test_another_clusters_nodecay_qos_is_no_budget_here(cluster, east, budgettop, console):
    add_account(cluster, "own")
    budgettop("nodecay", "own", "-y", status=0)
    budgettop("set", "own", "0", "-y", status=0)
    assert "own" in budgettop("check", status=2).stdout
    assert "own" not in budgettop("check", "-M", "east", status=0).stdout
    export = budgettop("show", "-M", "east", "--csv", status=0).stdout
    assert "qos:grant" in export and "own-lab" not in export

    stale = budgettop.write("old.csv", "holder,budget\nqos:own-lab,7\n")
    for words in (("set", "qos:own-lab", "7"), ("apply", stale)):
        refused = budgettop(*words, "-M", "east", "-y", status=1)
        assert "has the budget of own on the cluster lab; use -M lab" in refused.stderr
    assert cluster.limits("qos:own-lab") == {"cpu": 0}

    before = budgettop.journal.read_text()
    budgettop("sync", "-M", "east", "-y", status=0)
    added = budgettop.journal.read_text().removeprefix(before)
    assert "qos:grant" in added and "own-lab" not in added
    screen = console("-M", "east", size=(200, 50))
    screen.wait_for("grant")
    assert "own-lab" not in screen.screen()

    east.sacctmgr("modify account paid where cluster=east set qos+=own-lab")
    wait_for(lambda: "own-lab" in budgettop("show", "-M", "east").stdout, "it to be east's too")


def test_slurmrestd_alone_cannot_read_the_other_cluster(cluster, east, budgettop):
    if cluster.release < "24.11":
        pytest.skip("slurmrestd has a QOS's limit from 24.11")
    add_qos(cluster, "remote")
    token = budgettop.write("token", cluster.token())
    budgettop.configure(f"{PRICES}[rest]\nurl = {cluster.rest_url}\ntoken_file = {token}\n")
    refused = budgettop("set", "qos:remote", "1min", "--source", "rest", "-y", status=1)
    assert "jobs on east, which cannot be read" in refused.stderr


def test_a_cluster_that_is_down_may_use_any_qos_but_nodecays(cluster, east, budgettop):
    add_qos(cluster, "far", east)
    add_account(cluster, "safe")
    job = east.sbatch("-A paid -p thin -n 1 -t 100")
    east.wait_for_job(job, "RUNNING")
    assert f"job {job} on east" in budgettop("set", "qos:far", "1min", "-y", status=1).stderr
    budgettop("sync", "-y", status=0)
    with dead(east):
        refused = budgettop("set", "qos:far", "1min", "-y", status=1)
        assert "jobs on east, which cannot be read; add --allow-kill" in refused.stderr
        assert "No running" not in refused.stdout
        refused = budgettop("grant", "add", "qos:far", "5", "--name", "g", "-y", status=1)
        assert "east cannot be read, and may use qos:far too" in refused.stderr

        budgettop("nodecay", "safe", "-y", status=0)
        budgettop("lower", "safe", "20", "-y", status=0)
        budgettop.configure(doubled_from(today()))
        said = budgettop("sync", "-y", status=0).stdout
        assert said.count("qos:far is left alone: east cannot be read") == 1
        assert cluster.limits("qos:safe-lab") == {"cpu": 4000}
        assert budget(budgettop, "qos:far")["due"]
        budgettop("sync", "--accept", "-y", status=0)
        assert not budget(budgettop, "qos:far")["due"]
        assert cluster.limits("qos:far") == {"cpu": 60000}


def test_a_cluster_is_out_of_service_after_a_month_with_no_job(cluster, east, budgettop):
    def lower(status):
        budgettop("lower", "qos:near", "1", "-y", status=status)

    def date_jobs_back(days):
        then = f"unix_timestamp() - {days} * 86400"
        times = ", ".join(f"time_{name} = {then}" for name in ("eligible", "start", "end"))
        cluster.sql(f"update east_job_table set {times}")

    add_qos(cluster, "near", cluster)
    east.sbatch("-A paid -n 1 -t 1")
    wait_for(lambda: cluster.sql("select 1 from east_job_table"), "a job's record")
    with dead(east):
        date_jobs_back(40)
        lower(status=1)
        cluster.sql("update east_event_table set time_start = time_start - 40 * 86400")
        lower(status=0)
        date_jobs_back(20)
        lower(status=1)
    assert cluster.limits("qos:near") == {"cpu": 59900}


def test_no_money_is_booked_to_a_qos_that_may_be_shared(cluster, east, budgettop):
    add_qos(cluster, "doubt")
    cluster.sacctmgr("modify account paid where cluster=lab set qos+=doubt")
    budgettop("sync", "-y", status=0)
    job, _ = run_job(cluster, "paid", "--qos doubt")
    with dead(east):
        for words in (("charge", "qos:doubt", "5"), ("refund", job)):
            refused = budgettop(*words, "--reason", "test", "-y", status=1)
            assert "east cannot be read, and may use qos:doubt too" in refused.stderr
    assert cluster.limits("qos:doubt") == {"cpu": 60000}


def test_an_earlier_grant_waits_while_its_qos_is_shared(cluster, east, budgettop):
    def end(status):
        return budgettop("grant", "end", "qos:lent", "g", "-y", status=status)

    add_qos(cluster, "lent", cluster)
    budgettop("grant", "add", "qos:lent", "6", "--name", "g", "-y", status=0)
    wait_for(lambda: "lent" in east.scontrol("show assoc_mgr flags=qos"), "the QOS")
    east.sacctmgr("modify account paid where cluster=east set qos+=lent")
    wait_for(lambda: ("qos-shared", "qos:lent") in findings(budgettop), "it to be shared")
    assert "take it from their associations and partitions" in end(status=1).stderr
    assert cluster.limits("qos:lent") == {"cpu": 60600}

    east.sacctmgr("modify account paid where cluster=east set qos-=lent")
    wait_for(lambda: ("qos-shared", "qos:lent") not in findings(budgettop), "it to be lab's")
    end(status=0)
    assert cluster.limits("qos:lent") == {"cpu": 60000}
