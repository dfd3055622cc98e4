"""Whose job quote takes it for, and the limits that it asks, against what slurmctld then does."""

import os
import random
import shlex

import pytest

from harness import wait_for

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = """
    AccountingStorageEnforce=associations,limits,qos,safe
    PartitionName=capped Nodes=hpc[1-2] MaxTime=300
    PartitionName=timed Nodes=hpc[1-2] DefaultTime=70
    SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=1
"""
MONEY = "[money]\ntres = cpu\nprice = 0.6\n[account chem]\nprice = 0.1"


@pytest.fixture(autouse=True)
def priced(cluster, budgettop):
    budgettop.configure(MONEY)
    yield
    cluster.cancel_jobs()


@pytest.fixture(params=["libslurm", "both", "rest"])
def any_source(cluster, budgettop, request):
    if request.param == "rest" and cluster.release < "26.05":
        pytest.skip("slurmrestd gives the policy, which a quote needs, from 26.05")
    budgettop.use(cluster, request.param)


def quote(budgettop, options, user="ana"):
    return budgettop("quote", "--json", *shlex.split(options), user=user, status=0).json()


def row(budgettop, options, user="ana"):
    return quote(budgettop, options, user)["quotes"][0]


def squeue(cluster, job, field):
    return cluster.run("squeue", "-hj", job, "-O", f"{field}:60").stdout.strip()


def await_row(cluster, account):
    def is_known():
        return f"Account={account} UserName=ana" in cluster.scontrol("show assoc_mgr flags=assoc")

    wait_for(is_known, f"the controller to know ana in {account}")


def test_without_an_account_it_is_the_default_one(cluster, budgettop, any_source):
    assert squeue(cluster, cluster.sbatch("-n 4 -t 60"), "Account") == "chem"
    made = quote(budgettop, "-n 4 -t 60")
    assert (made["account"], made["quotes"][0]["cost"]) == ("chem", "0.40")
    assert made["quotes"][0]["affordable"] in ("yes", "unknown")
    assert quote(budgettop, "-u ben", user="root")["account"] == "bio"
    assert quote(budgettop, "", user="root")["account"] is None


def test_the_default_account_can_change(cluster, budgettop):
    assert "For chem, the default account of ana." in budgettop("quote", user="ana").stdout
    for account in "pcdefault", "chem":
        cluster.sacctmgr(f"modify user ana set DefaultAccount={account}")
        wait_for(lambda: quote(budgettop, "")["account"] == account, "the new default")
        assert squeue(cluster, cluster.sbatch("-t 1"), "Account") == account


def test_the_environment_counts_as_it_does_for_sbatch(cluster, budgettop):
    env = {"SBATCH_ACCOUNT": "pcdefault", "SBATCH_TIMELIMIT": "30"}
    script = budgettop.write("job.sh", "#!/bin/sh\n#SBATCH -A chem -t 60 -o /dev/null\nsleep 99\n")
    variables = [f"{name}={value}" for name, value in env.items()]
    job = cluster.run("env", *variables, "sbatch", "--parsable", script, user="ana").stdout.strip()
    assert (squeue(cluster, job, "Account"), squeue(cluster, job, "TimeLimit")) == (
        "pcdefault",
        "30:00",
    )
    result = budgettop("quote", "--json", script, env=env, user="ana", status=0)
    assert (result.json()["account"], result.json()["quotes"][0]["cost"]) == ("pcdefault", "0.30")
    assert "SBATCH_TIMELIMIT=30 applies" in result.stderr


@pytest.fixture(scope="module")
def tripled(cluster):
    cluster.sacctmgr("add qos triple set UsageFactor=3 GrpTRESMins=cpu=100 MaxWall=20")
    cluster.sacctmgr("add account sole set qos=triple")
    cluster.sacctmgr("add account usual set qos=normal,triple DefaultQOS=triple")
    cluster.sacctmgr("add user ana account=sole,usual")
    await_row(cluster, "usual")


@pytest.mark.parametrize("account", ["sole", "usual"])
def test_the_qos_is_the_one_that_slurm_takes(cluster, budgettop, any_source, tripled, account):
    job = cluster.sbatch(f"-A {account} --hold")
    assert (squeue(cluster, job, "QOS"), squeue(cluster, job, "TimeLimit")) == ("triple", "20:00")
    made = row(budgettop, f"-A {account}")
    assert (made["qos"], made["time_minutes"], made["cost"]) == ("triple", 20, "0.60")
    made = row(budgettop, f"-A {account} -n 2")
    assert (made["affordable"], made["limited_by"]) == ("no", "qos:triple")
    made = row(budgettop, f"-A {account} -t 21")
    assert made["obstacle"] == "the MaxWall of qos:triple allows it 20:00"


def test_a_qos_that_the_account_may_not_use(cluster, budgettop, any_source, tripled):
    refused = cluster.run("sbatch", "-q", "triple", "--wrap", "true", user="ana", check=False)
    assert "Invalid qos" in refused.stderr
    made = row(budgettop, "-q triple -t 1")
    assert (made["affordable"], made["obstacle"]) == ("no", "chem/ana may not use QOS triple")


def test_running_jobs_take_from_grp_tres_run_mins(cluster, budgettop, any_source, request):
    name = f"run{request.node.callspec.id}"
    cluster.sacctmgr(f"add account {name} set GrpTRESRunMins=cpu=1000")
    cluster.sacctmgr(f"add account {name}1 set parent={name}")
    cluster.sacctmgr(f"add user ana account={name}1")
    await_row(cluster, f"{name}1")
    assert row(budgettop, f"-A {name}1 -t 300 -a 1-5")["starting_jobs"] == 3
    cluster.wait_for_job(cluster.sbatch(f"-A {name}1 -t 600"), "RUNNING")
    made = row(budgettop, f"-A {name}1 -t 600")
    assert (made["affordable"], made["starts"]) == ("no", "no")
    assert f"the cpu GrpTRESRunMins of {name} allows it 6:4" in made["obstacle"]
    job = cluster.sbatch(f"-A {name}1 -t 600")
    cluster.wait_for_job(job, "PENDING", "AssocGrpCPURunMinutesLimit")


def random_limits(rng, *more):
    choices = [
        f"MaxWall={rng.choice([50, 100, 400])}",
        f"MaxTRESMins=cpu={rng.choice([90, 240, 900])}",
        f"GrpTRESRunMins=cpu={rng.choice([90, 240, 900])}",
        *more,
    ]
    return " ".join(rng.sample(choices, rng.choice([0, 1, 1, 2])))


def random_job(cluster, rng, name):
    """Adds a QOS, an account and its parent, each with some limits, and gives sbatch's options."""
    flags = rng.choice(["", "", "DenyOnLimit", "PartitionTimeLimit", "UsageFactorSafe"])
    qos = f"{random_limits(rng, 'GrpTRESMins=cpu=500')} {flags and 'Flags='}{flags}"
    qos += " UsageFactor=0.5" if flags == "UsageFactorSafe" else ""
    settings = [
        f"add qos {name} {qos}",
        f"add account {name}p {random_limits(rng)}",
        f"add account {name} parent={name}p qos={name} {random_limits(rng)}",
        f"add user ana account={name} {random_limits(rng)}",
    ]
    for command in settings:
        cluster.sacctmgr(command)
    time = rng.choice(["", "", "-t 45", "-t 100", "-t 350", "-t 350 --time-min 20"])
    partition = rng.choice(["compute", "capped", "timed"])
    return f"-A {name} -p {partition} -n {rng.randint(1, 2)} {time}", settings


def test_random_time_limits_hold_the_jobs_that_quote_says(cluster, budgettop):
    rng = random.Random(int(os.environ.get("QUOTE_SEED", 13)))
    cases = [random_job(cluster, rng, f"t{number}") for number in range(40)]
    await_row(cluster, "t39")
    quotes = [row(budgettop, options) for options, _ in cases]
    command = ["sbatch", "--parsable", "-o", "/dev/null", "--wrap", "sleep 600"]
    jobs = [
        cluster.run(*command, *options.split(), user="ana", check=False).stdout.strip()
        for options, _ in cases
    ]
    # Only the backfill scheduler starts this one, so by then it has tried all the others.
    cluster.sacctmgr("add account last set GrpTRESMins=cpu=50")
    cluster.sacctmgr("add user ana account=last")
    await_row(cluster, "last")
    cluster.wait_for_job(cluster.sbatch("-A last -t 99 --time-min 5 --nice=9999"), "RUNNING")

    wrong = []
    for (options, settings), made, job in zip(cases, quotes, jobs):
        is_running = bool(job) and cluster.job(job).state == "RUNNING"
        limit = job and squeue(cluster, job, "TimeLimit")
        agrees = is_running == (made["starts"] == "yes")
        if is_running and "-t" not in options:
            agrees &= minutes(limit) == made["time_minutes"]
        if not agrees:
            wrong.append(f"{options} {settings}\nSlurm: {job and cluster.job(job)} {limit}\n{made}")
    assert not wrong, "\n\n".join(wrong)
    assert 8 <= sum(made["starts"] == "yes" for made in quotes) <= 32


def minutes(limit):
    """squeue's time limit. The backfill scheduler writes a year for none."""
    if limit in ("UNLIMITED", "365-00:00:00"):
        return None
    hours, mins, _ = [0, *map(int, limit.split(":"))][-3:]
    return hours * 60 + mins


def test_max_time_does_not_stand_in_for_a_time_limit(cluster, budgettop):
    made = row(budgettop, "-A bio -p capped", user="ben")
    assert (made["time_minutes"], made["affordable"], made["starts"]) == (300, "no", "no")
    assert "despite MaxTime" in budgettop("quote", "-p", "capped", user="ben").stdout
    cluster.wait_for_job(
        cluster.sbatch("-p capped", user="ben"), "PENDING", "AssocGrpCPUMinutesLimit"
    )
    assert row(budgettop, "-p capped -t 300", user="ben")["starts"] == "yes"
    cluster.wait_for_job(cluster.sbatch("-p capped -t 300", user="ben"), "RUNNING")
    findings = budgettop("doctor", "--json").json()["findings"]
    assert "PartitionName=capped DefaultTime=5:00:00" in [found["mend"] for found in findings]


def test_what_is_not_asked_is_said(budgettop, cluster):
    assert "Not asked: GrpTRES, MaxTRES," in budgettop("quote", user="ana", status=0).stdout
    assert "MaxJobs" in quote(budgettop, "")["not_asked"]


@pytest.mark.parametrize("tres", ["gres/gpu", "gres/gpu:titanrtx"])
def test_whole_nodes_are_admitted_with_all_their_gpus(cluster, budgettop, tres):
    account = f"whole{len(tres)}"
    cluster.sacctmgr(f"add account {account} set GrpTRESMins={tres}=100")
    cluster.sacctmgr(f"add user ana account={account}")
    await_row(cluster, account)
    options = f"-A {account} -p gpu --exclusive --gres gpu:1 -t 60"
    made = row(budgettop, options)
    assert (made["affordable"], made["starts"], made["max_time_minutes"]) == ("no", "no", 25)
    job = cluster.sbatch(options)
    cluster.wait_for_job(job, "PENDING", "AssocGrpGRESMinutes")
    told = budgettop("why", job, "--json", status=0).json()
    assert (told["cause"], told["max_time_minutes"]) == ("budget", 25)
    cluster.scontrol(f"update JobId={job} TimeLimit=25")
    cluster.wait_for_job(job, "RUNNING")


def test_slurmrestd_gives_the_settings_of_a_large_cluster_too(start_cluster, budgettop, cluster):
    if cluster.release < "26.05":
        pytest.skip("slurmrestd gives the policy, which a quote needs, from 26.05")
    large = start_cluster("DefMemPerCPU=0")
    large.sacctmgr("modify qos grant set UsageFactor=3 GrpTRESMins=billing=-1")
    large.sacctmgr("modify account chem set DefaultQOS=grant")
    large.sacctmgr("modify account science set GrpTRESRunMins=cpu=50")
    large.grow(110, 20)
    budgettop.use(large, "rest")
    made = row(budgettop, "-t 60")
    assert (made["qos"], made["cost"], made["allocation"]) == ("grant", "0.30", "cpu=1,node=1")
    assert made["obstacle"] == "the cpu GrpTRESRunMins of science allows it 50:00"
