"""What jobs cost, and what ended them, against real Slurm."""

import calendar
import csv
import io
from decimal import Decimal

import pytest

from cluster.bulk import many_jobs
from harness import wait_for
from harness.books import BIG_JOB, BOOKS, add_account, run_job, today

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = "JobAcctGatherType=jobacct_gather/linux\nPrivateData=jobs"
SOURCES = ("libslurm", "rest", "both")


@pytest.fixture(autouse=True)
def books(budgettop):
    budgettop.configure(BOOKS)


@pytest.fixture(scope="module", autouse=True)
def doomed(cluster):
    """Slurm takes up to half a minute to kill it, which passes while the other tests run."""
    add_account(cluster, "doomed")
    job = cluster.sbatch("-A doomed -n 1 -t 10", user="ana")
    cluster.wait_for_job(job, "RUNNING")
    cluster.set_limits("doomed", "cpu=0")
    return job


def each_source(cluster, budgettop):
    # Before 23.11, slurmrestd alone has no usage, and so no snapshot.
    for source in SOURCES if cluster.release >= "23.11" else ("libslurm", "both"):
        budgettop.use(cluster, source)
        yield source
    budgettop.use(cluster)


def jobs(budgettop, *args, **options):
    rows = budgettop("jobs", *args, "--json", status=0, **options).json()["jobs"]
    return {row["job"]: row for row in rows}


def run_whole_job(cluster, account, *args, **options):
    """The record of a very short job lacks its QOS and eligible time for a few seconds."""
    job, cost = run_job(cluster, account, *args, **options)
    listed = ["sacct", "-aXnP", "-A", account, "-o", "jobid"]
    wait_for(lambda: job in cluster.run(*listed).stdout.split(), f"the whole record of job {job}")
    return job, cost


def recorded(cluster, job, field):
    return cluster.run("sacct", "-XnP", "-j", job, "-o", field).stdout.strip()


def test_costs_follow_the_factor_and_the_price_of_their_time(cluster, budgettop):
    add_account(cluster, "faculty", users=())
    add_account(cluster, "group", "faculty")
    cluster.sacctmgr("add qos dear UsageFactor=2")
    cluster.sacctmgr("modify account group set qos+=dear")
    for holder in ("group", "qos:dear"):
        cluster.set_limits(holder, "cpu=100000")
    budgettop("sync", "-y", status=0)
    failed, cost = run_whole_job(cluster, "group", "-w hpc2", "sleep 2; false", "FAILED")
    dear, half = run_whole_job(cluster, "group", "-w hpc1 --qos dear", "sleep 2")
    assert cluster.usage("group")["cpu"] == (cost + 2 * half) * 100
    refund = budgettop("refund", failed, dear, "--percent", "50", "--dry-run", status=0).stdout
    budgettop("refund", dear, "--percent", "50", "-y", status=0)

    cluster.sacctmgr("modify qos dear set UsageFactor=5")
    budgettop.configure(f"{BOOKS}price from {today()} = 1.20\n")
    budgettop("sync", "-y", status=0)
    later, old_price = run_whole_job(cluster, "group", script="sleep 2")

    for _ in each_source(cluster, budgettop):
        rows = jobs(budgettop, "-A", "faculty")
        figures = {
            job: (row["state"], *(Decimal(row[key]) for key in ("cost", "refunded", "net")))
            for job, row in rows.items()
        }
        assert figures == {
            failed: ("FAILED", cost, 0, cost),
            dear: ("COMPLETED", 2 * half, half, half),
            later: ("COMPLETED", 2 * old_price, 0, 2 * old_price),
        }
    for job in (failed, dear):
        assert any(
            job in row and f"${rows[job]['cost']}" in row
            for row in map(str.split, refund.splitlines())
        )

    assert list(jobs(budgettop, "-A", "group", "--state", "f,to")) == [failed]
    assert failed in jobs(budgettop, "--node", "hpc[2-3]") and dear not in jobs(
        budgettop, "--node", "hpc2"
    )
    assert list(jobs(budgettop, "-A", "qos:dear")) == [dear]
    assert not jobs(budgettop, "-u", "ben") and not jobs(budgettop, "--to", "2020-01-31")
    table = csv.DictReader(io.StringIO(budgettop("jobs", later, failed, "--csv", status=0).stdout))
    assert [(row["job"], row["user"]) for row in table] == [(failed, "ana"), (later, "ana")]
    total = cost + 2 * half + 2 * old_price
    assert f"3 jobs cost ${total}; ${half} of that" in budgettop("jobs", "-A", "group").stdout

    answer = budgettop("why", dear, "--json", status=0).json()
    assert (answer["state"], answer["killed_by_budget"]) == ("ended", "no")
    assert (answer["cost"], answer["refunded"]) == (f"{2 * half:.2f}", f"{half:.2f}")


def test_a_removed_account_keeps_its_jobs_and_its_price(cluster, budgettop):
    add_account(cluster, "school", users=())
    add_account(cluster, "gone", "school")
    budgettop.configure(f"{BOOKS}[account school]\nprice = 6\n")
    budgettop("sync", "-y", status=0)
    job, cost = run_whole_job(cluster, "gone", script="sleep 1")
    budgettop("grant", "add", "gone", "5", "--name", "last", "-y", status=0)
    wait_for(
        lambda: cluster.run("sacctmgr", "-i", "delete", "account", "gone", check=False).returncode
        == 0,
        "the account to be deleted",
    )
    budgettop.configure(f"{BOOKS}[account school]\nprice = 7\n")
    for account in ("gone", "school"):
        assert Decimal(jobs(budgettop, "-A", account)[job]["cost"]) == 10 * cost
    assert "never" in budgettop("jobs", "-A", "never", status=1).stderr


def test_waste_has_failures_and_the_cpu_time_that_sacct_has(cluster, budgettop):
    add_account(cluster, "idling")
    _, lost = run_whole_job(cluster, "idling", script="sleep 1; false", state="FAILED")
    job, cost = run_whole_job(
        cluster, "idling", script="timeout 2 sh -c 'while :; do :; done'; true"
    )

    def used_seconds():
        lines = cluster.run("sacct", "-nP", "-j", f"{job}.batch", "-o", "totalcpu").stdout
        return "." in lines and Decimal(lines.split(":")[-1])

    used = wait_for(used_seconds, "the CPU time of the batch step")
    for _ in each_source(cluster, budgettop):
        (row,) = budgettop("jobs", "--waste", "-A", "idling", "--json", status=0).json()["users"]
        assert (row["user"], row["jobs"], row["measured_jobs"]) == ("ana", 2, 1)
        assert (Decimal(row["failed"]), row["timed_out"]) == (lost, "0.00")
        assert abs(row["idle_percent"] - (100 - used / (cost * 60))) <= Decimal("0.51")
        assert abs(Decimal(row["idle_cost"]) - (cost - used / 6000)) <= Decimal("0.0051")


def test_running_jobs_are_listed_and_hidden_ones_are_owned_up_to(cluster, budgettop):
    running = cluster.sbatch(f"-A chem {BIG_JOB}", user="ana")
    held = cluster.sbatch("-A chem -t 10 --hold", user="ana")
    wait_for(lambda: recorded(cluster, running, "state") == "RUNNING", "its record")
    row = wait_for(
        lambda: next((r for r in jobs(budgettop, "-A", "chem").values() if r["seconds"]), None),
        "a second of it",
    )
    assert (row["job"], row["end"], Decimal(row["cost"]) * 100) == (running, None, row["seconds"])
    assert held not in jobs(budgettop)

    others = budgettop("jobs", "--json", user="ben", status=0)
    assert "PrivateData" in others.stderr and not others.json()["sees_all"]
    own = budgettop("jobs", "-u", "ana", "--json", user="ana", status=0)
    assert own.stderr == "" and own.json()["sees_all"]
    cluster.run("scancel", running, held)
    wait_for(lambda: "CANCELLED" in recorded(cluster, held, "state"), "its record")
    assert "without starting" in budgettop("why", held, status=0).stdout
    assert jobs(budgettop, held)[held]["cost"] == "0.00"


def test_a_busy_month_has_each_run_that_sacct_has(cluster, budgettop):
    """So many runs are asked for by their ends, and by state."""
    march = calendar.timegm((2020, 3, 1, 0, 0, 0))
    many_jobs(cluster, 12000, march - 3600, march + 49 * 3600, "chem")
    ended = "3, 4, 5, 6, 7, 8, 9, 10, 11, 1024, 8192, 524288"
    cluster.sql(
        f"update lab_job_table set state = elt(1 + id_job % 12, {ended}) where id_job >= 1000000;"
        "update lab_job_table set time_end = time_end + 90000"
        " where id_job >= 1000000 and id_job % 50 = 0"
    )
    first, last = "2020-03-01T00:00:00", "2020-03-02T20:00:00"
    sacct = ["env", "TZ=UTC", "sacct", "-aXnPD", "-S", first, "-E", last, "-o", "jobid,state"]
    expected = cluster.run(*sacct).stdout.replace(" by 0", "").splitlines()
    listed = budgettop("jobs", "--from", first, "--to", last, "-nPo", "job,state", status=0)
    assert len(expected) > 10000 and sorted(listed.stdout.splitlines()) == sorted(expected)


def test_an_edited_record_is_marked(cluster, budgettop):
    if cluster.release < "25.11":
        pytest.skip("a job's TRES cannot be edited before 25.11")
    job, _ = run_whole_job(cluster, "chem", script="sleep 1")
    assert jobs(budgettop, job)[job]["edited"] is False
    cluster.sacctmgr(f"modify job where jobid={job} set tres=cpu=1")
    assert jobs(budgettop, job)[job]["edited"] is True
    assert "edited" in budgettop("jobs", job, status=0).stdout


def test_the_console_refunds_a_marked_job(cluster, budgettop, console):
    add_account(cluster, "sorry")
    cluster.set_limits("sorry", "cpu=1000")
    budgettop("sync", "-y", status=0)
    job, cost = run_whole_job(cluster, "sorry", script="sleep 1; false", state="FAILED")
    screen = console("-A", "sorry")
    screen.wait_for("$10.00")
    screen.keys("3", "v", "v", "v")
    screen.wait_for("Ended jobs of sorry", f"${cost}  FAILED")
    screen.keys("Space", "B")
    screen.wait_for("Refund 1 job")
    screen.confirm()
    screen.wait_for(f"  ${cost} given back")
    assert cluster.limits("sorry") == {"cpu": 1000 + cost * 100}
    assert jobs(budgettop, job)[job]["net"] == "0.00"


def test_why_tells_a_budgets_kill_from_a_time_limit(cluster, budgettop, doomed):
    def verdict():
        answer = budgettop("why", doomed, "--json", status=0).json()
        assert (answer["end_state"], answer["time_limit_minutes"]) == ("TIMEOUT", 10)
        return answer["killed_by_budget"], answer["killed_by"]

    wait_for(lambda: recorded(cluster, doomed, "state") == "TIMEOUT", "the kill")
    for _ in each_source(cluster, budgettop):
        assert verdict() == ("likely", "doomed")
    assert "likely killed by the budget of doomed" in budgettop("why", doomed, status=0).stdout
    cluster.set_limits("doomed", "cpu=1000")
    assert verdict() == ("likely", "doomed")

    cluster.sql(f"update lab_job_table set time_start = time_end - 600 where id_job = {doomed}")
    assert verdict() == ("no", None)
