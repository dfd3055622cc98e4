"""`why` and the Jobs pane, against a cluster that holds jobs (AccountingStorageEnforce=safe)."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest
from harness import wait_for

SLURM_CONF_LINES = """
    AccountingStorageEnforce=associations,limits,qos,safe
    PrivateData=usage
    PartitionName=compute Nodes=hpc1 Default=YES
    PartitionName=whole Nodes=hpc2 OverSubscribe=EXCLUSIVE
    PartitionName=alone Nodes=hpc2
    PartitionName=pair Nodes=thin1,gpu1
"""
PRICES = "[money]\ncurrency = USD\ntres = billing\nprice = 0.06\n"


class Case(NamedTuple):
    """Each case has accounts and a QOS of its own: top > mid > own, with ana in `own`."""

    limits: dict[str, str]
    options: str
    binds: str
    tres: str = "billing"
    running: str = ""  # a job that ana starts first, in the same account
    qos: str = ""  # further settings of the case's QOS, which its jobs then use


CASES = [
    Case({"own": "billing=100"}, "-n 1", "own"),
    Case({"own": "billing=1000"}, "-n 3", "own"),
    Case({"own": "cpu=77"}, "-n 2", "own", "cpu"),
    Case({"own": "mem=100000"}, "-n 1 --mem 3000", "own", "mem"),
    Case({"own": "node=45"}, "-n 2", "own", "node"),
    Case({"own/ana": "billing=50", "own": "billing=500"}, "-n 2", "own/ana"),
    Case({"own/ana": "billing=900", "own": "billing=70"}, "-n 2", "own"),
    Case({"mid": "billing=333"}, "-n 2", "mid"),
    Case({"top": "cpu=61", "mid": "cpu=900", "own": "cpu=800"}, "-n 2", "top", "cpu"),
    Case({"qos": "billing=95"}, "-n 2", "qos", qos="Priority=0"),
    Case({"qos": "billing=400", "own": "billing=2"}, "-n 1", "qos", qos="Priority=0"),
    Case({"qos": "billing=400", "own": "cpu=30"}, "-n 1", "own", "cpu", qos="Priority=0"),
    Case({"own": "billing=100000"}, "-p thin -n 1", "own"),
    Case({"own": "billing=250000"}, "-p thin -n 1 --mem 12000", "own"),
    Case({"own": "billing=1000000"}, "-p gpu -n 1 --gres gpu:1", "own"),
    Case({"mid": "gres/gpu=35"}, "-p gpu -n 1 --gres gpu:1", "mid", "gres/gpu"),
    Case({"own": "billing=1005"}, "-n 10", "own", running="-n 2 -t 100"),
    Case({"top": "billing=30500"}, "-p thin -n 1", "top", running="-p thin -n 1 -t 20"),
    Case({"qos": "cpu=502"}, "-n 4", "qos", "cpu", running="-n 1 -t 200", qos="Priority=0"),
    Case({"own": "billing=502"}, "-n 4", "own", running="-n 1 -t 100", qos="UsageFactor=2"),
    Case({"own": "billing=101"}, "-n 1", "own", qos="UsageFactor=2.5 Flags=UsageFactorSafe"),
    Case({"own": "billing=90"}, "-p thin,compute -n 2", "own"),
    Case({}, "-p capped -n 2", "qos:cap"),
    Case({"own": "billing=1000"}, "-p whole -n 1", "own"),
    Case({"own": "billing=1000"}, "--mincpus 3", "own"),
    Case({"own": "mem=90000"}, "--mincpus 2 --mem-per-cpu 300", "own", "mem"),
    Case({"own": "cpu=500"}, "-p gpu --gres gpu:1 --cpus-per-gpu 3", "own", "cpu"),
    Case({"own": "billing=1000"}, "-p pair -N 1-2 -c 2", "own"),
    Case({"own": "node=100"}, "-p pair -N 1-2 -n 2", "own", "node"),
    Case({"own": "node=100"}, "-p pair -N 1-2 --use-min-nodes", "own", "node"),
    Case({"own": "node=100"}, "-p pair -n 2", "own", "node"),
    Case({"own": "billing=1000"}, "-p alone --exclusive", "own"),  # last: on the node of `whole`
]


def holder_name(number, role):
    if role.startswith("qos"):
        return role if ":" in role else f"qos:q{number}"
    account, slash, user = role.partition("/")
    return f"{account}{number}{slash}{user}"


def prepare(cluster):
    lines = ["add qos cap GrpTRESMins=billing=87"]
    for number, case in enumerate(CASES):
        lines += [
            f"add qos q{number} {case.qos or 'Priority=0'}",
            f"add account top{number}",
            f"add account mid{number} parent=top{number}",
            f"add account own{number} parent=mid{number} qos=normal,q{number}",
            f"add user ana account=own{number}",
        ]
        for role, limit in case.limits.items():
            entity = {"qos": f"qos q{number}", "own/ana": f"user ana where account=own{number}"}
            target = entity.get(role, f"account {role}{number}")
            lines.append(f"modify {target} set GrpTRESMins={limit}")
    cluster.run("sacctmgr", "--immediate", stdin="\n".join([*lines, "quit", ""]))
    cluster.scontrol("create PartitionName=capped Nodes=hpc1 QOS=cap")


def submit(cluster, number, options):
    qos = f"--qos q{number}" if CASES[number].qos else ""
    return cluster.sbatch(f"-A own{number} {qos} {options}")


def queue(cluster):
    listing = cluster.run("squeue", "--noheader", "--format=%i %T %r").stdout
    return {job: (state, why) for job, state, why in map(str.split, listing.splitlines())}


def wait_until_held(cluster, jobs):
    def not_held():
        states = queue(cluster)
        return {job: states[job] for job in jobs if "Minutes" not in states[job][1]}

    wait_for(lambda: not not_held(), lambda: f"budgets to hold {not_held()}")


def wait_until_running(cluster, jobs):
    def waiting():
        states = queue(cluster)
        return {job: states[job] for job in jobs if states[job][0] != "RUNNING"}

    wait_for(lambda: not waiting(), lambda: f"these to start: {waiting()}")


@pytest.fixture(autouse=True)
def priced(cluster, budgettop):
    budgettop.configure(PRICES)
    yield
    cluster.cancel_jobs()


def held_job(cluster, account, limits, options):
    """A job of ana's that `limits` hold, in a new account under a new parent."""
    cluster.sacctmgr(f"add account {account}_parent")
    cluster.sacctmgr(f"add account {account} parent={account}_parent")
    cluster.sacctmgr(f"add user ana account={account}")
    for holder, limit in limits.items():
        cluster.set_limits(holder, limit)
    job = cluster.sbatch(f"-A {account} {options}")
    wait_for(lambda: "Minutes" in cluster.job(job).reason, "a budget to hold the job")
    return job


@pytest.mark.releases
def test_the_time_that_why_names_starts_and_a_minute_more_pends(cluster, budgettop):
    prepare(cluster)
    numbered = list(enumerate(CASES))
    wait_until_running(cluster, [submit(cluster, n, c.running) for n, c in numbered if c.running])
    jobs = [submit(cluster, n, f"{case.options} -t 5000") for n, case in numbered]
    wait_until_held(cluster, jobs)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda job: budgettop("why", job, "--json", status=0).json(), jobs))
    assert [(answer["blocked_by"], answer["tres"]) for answer in answers] == [
        (holder_name(n, case.binds), case.tres) for n, case in numbered
    ]
    budgettop.use(cluster, "both")
    for number in range(-8, 0):
        assert budgettop("why", jobs[number], "--json", status=0).json() == answers[number]
    longest = [answer["max_time_minutes"] for answer in answers]
    cluster.run("scancel", *jobs)

    too_long = [submit(cluster, n, f"{case.options} -t {longest[n] + 1}") for n, case in numbered]
    wait_until_held(cluster, too_long)
    cluster.run("scancel", *too_long)

    assert min(longest) > 0
    for batch in (numbered[:-1], numbered[-1:]):
        fitting = [submit(cluster, n, f"{c.options} -t {longest[n]}") for n, c in batch]
        wait_until_running(cluster, fitting)
        cluster.run("scancel", *fitting)


def test_every_limit_in_the_way_is_named_and_the_raises_release_the_job(cluster, budgettop):
    limits = {"twice": "billing=100", "twice_parent": "cpu=150"}
    job = held_job(cluster, "twice", limits, "-n 4 -t 60")
    answer = budgettop("why", job, "--json", status=0).json()
    assert (answer["job"], answer["max_time_minutes"], answer["shortfall"]) == (job, 25, "0.14")
    assert [(limit["holder"], limit["shortfall_minutes"]) for limit in answer["limits"]] == [
        ("twice", 140),
        ("twice_parent", 90),
    ]
    text = budgettop("why", job, status=0).stdout
    assert "is held by the billing budget of twice" in text
    assert f"scontrol update JobId={job} TimeLimit=25" in text
    commands = [
        line.partition("budgettop ")[2] for line in text.splitlines() if "budgettop " in line
    ]
    assert commands == ["raise twice 0.14", "raise twice_parent 90min --tres cpu"]
    for command in commands:
        budgettop(*command.split(), "--yes", status=0)
    cluster.wait_for_job(job, "RUNNING")

    running = budgettop("why", job, "--json", status=0).json()
    assert (running["state"], running["blocked_by"]) == ("running", None)
    assert (running["per_hour"], running["cost_at_most"]) == ("0.24", "0.24")


def test_a_task_of_an_array(cluster, budgettop):
    array = held_job(cluster, "tasks", {"tasks": "billing=5"}, "-t 10 --array 1-9:2")
    for name in (array, f"{array}_5"):
        assert budgettop("why", name, "--json", status=0).json()["blocked_by"] == "tasks"
    assert "for each task" in " ".join(budgettop("why", f"{array}_9", status=0).stdout.split())
    assert "not in the queue" in budgettop("why", f"{array}_4", status=1).stderr


def test_no_raise_starts_a_job_without_a_time_limit(cluster, budgettop):
    job = held_job(cluster, "endless", {"endless": "billing=600"}, "-n 2")
    answer = budgettop("why", job, "--json", status=0).json()
    assert (answer["max_time_minutes"], answer["raise"]) == (300, None)
    assert "no raise is enough" in budgettop("why", job, status=0).stdout


def test_a_job_that_something_else_holds(cluster, budgettop):
    job = cluster.sbatch("-A chem -t 10 --hold")
    assert "not the budget: JobHeldUser" in budgettop("why", job, status=0).stdout
    answer = budgettop("why", job, "--json", status=0).json()
    assert (answer["cause"], answer["blocked_by"], answer["limits"]) == ("other", None, [])


def test_a_hidden_ancestor_gives_no_figures(cluster, budgettop):
    job = held_job(cluster, "veiled", {"veiled_parent": "cpu=5"}, "-t 10")
    answer = budgettop("why", job, "--json", user="ana", status=0).json()
    assert (answer["cause"], answer["tres"]) == ("unseen_budget", "cpu")
    assert answer["blocked_by"] is answer["max_time_minutes"] is answer["shortfall"] is None
    assert "hidden from you" in budgettop("why", job, user="ana", status=0).stdout


def test_with_no_job_id_all_of_ones_waiting_jobs(cluster, budgettop):
    assert budgettop("why", user="ben", status=0).stdout == "No job of ben is waiting on lab.\n"
    assert budgettop("why", "--json", user="ben", status=0).json()["jobs"] == []
    cluster.set_limits("bio/ben", "cpu=30")
    running = cluster.sbatch("-t 1", user="ben")
    cluster.wait_for_job(running, "RUNNING")
    long, longer, parked = (cluster.sbatch(o, user="ben") for o in ("-t 40", "-t 50", "-H -t 1"))
    cluster.sbatch("-H -t 1", user="ana")
    wait_until_held(cluster, [long, longer])

    answers = budgettop("why", "--json", user="ben", status=0).json()["jobs"]
    causes = {answer["job"]: answer["cause"] for answer in answers}
    assert causes == {long: "budget", longer: "budget", parked: "other"}
    text = budgettop("why", user="ben", status=0).stdout
    assert [line for line in text.splitlines() if line[:1].strip()] == [
        f"Job {long} of ben is held by the cpu limit of bio/ben.",
        f"For the same reason: {longer}; budgettop why JOBID has the figures.",
        f"Job {parked} of ben waits for another reason, not the budget: JobHeldUser.",
    ]


def test_what_is_not_a_job(budgettop):
    assert "sacct -j 999999" in budgettop("why", "999999", status=1).stderr
    assert "not a job id" in budgettop("why", "chem", status=2).stderr


def test_the_jobs_pane_offers_the_raise_that_releases_a_job(cluster, console):
    job = held_job(cluster, "pane", {"pane_parent": "billing=100"}, "-n 4 -t 600")
    screen = console()
    screen.wait_for("pane_parent")
    screen.keys("3")
    screen.wait_for("HELD by pane_parent", "--time=25", "$2.30")
    screen.keys("+", "Enter")
    screen.wait_for("2,400")
    screen.confirm()
    cluster.wait_for_job(job, "RUNNING")
    assert cluster.limits("pane_parent") == {"billing": 2400}
    screen.wait_for("1 running at $0.24 an hour")


@pytest.mark.releases
def test_time_min_gets_past_safe_and_everyone_says_so(cluster, budgettop):
    job = held_job(cluster, "loophole", {"loophole": "billing=5"}, "-t 1000 --time-min 10")
    assert budgettop("why", job, "--json").json()["shortfall_minutes"] == 5
    assert "time-min" not in budgettop("doctor").stdout

    plan = budgettop("set", "loophole", "50min", "--yes", status=0).stdout
    assert f"Let in by --time-min, and may then run over the budget: {job}" in plan
    cluster.sbatch("--hold -A loophole -t 1")  # the backfill scheduler sleeps until a job changes
    cluster.wait_for_job(job, "RUNNING")
    has_all_its_time = "TimeLimit=16:40:00" in cluster.scontrol(f"show job {job}")
    assert has_all_its_time == (cluster.release >= "25.05")
    said = " ".join(budgettop("doctor").stdout.split())
    assert (f"job {job} (ana, on loophole)" in said) == has_all_its_time

    cluster.cancel_jobs()
    request = ("-A", "loophole", "-t", "1000", "--time-min", "10")
    assert "start it by its --time-min" in budgettop("quote", *request, status=0).stdout
    parked = cluster.sbatch(" ".join(["--hold", *request]))
    assert budgettop("why", parked, "--json").json()["needs_time_min"]
