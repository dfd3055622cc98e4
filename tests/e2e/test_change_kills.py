"""What a plan says of running jobs is what Slurm then does to them."""

import pytest

from harness import wait_for

pytestmark = pytest.mark.releases

ACCOUNTS = """
add account dept,plain,risky,roomy,masked,unmasked
add account team parent=dept
add user ana account=team,plain,risky,roomy,masked,unmasked
add qos shield GrpTRESMins=billing=5000000
modify account masked,unmasked set qos+=grant,shield
modify account unmasked set GrpTRESMins=billing=0
"""

JOBS = {
    "own limit": "-A plain",
    "ancestor": "-A team",
    "no qos": "-A masked",
    "under a qos limit": "-A masked --qos=grant",
    "unmasked": "-A unmasked --qos=shield",
    "billed": "-A paid",
    "free": "-A paid -p paid",
    "uncounted": "-A risky -p thin",
    "spender": "-A risky -p thin -n 12",
    "roomy": "-A roomy",
    "sentinel": "-A pcdefault",
}

CHANGES = [
    "set plain 0min",
    "set dept 0min",
    "set masked 0min",
    "clear qos:shield",
    "set paid 0min",
    "set roomy 100min",
]


def start_jobs(cluster):
    for line in ACCOUNTS.strip().splitlines():
        cluster.sacctmgr(line)
    jobs = {name: cluster.sbatch(f"{options} -t 30") for name, options in JOBS.items()}
    for job in jobs.values():
        cluster.wait_for_job(job, "RUNNING")
    return jobs


def change_all(cluster, budgettop, jobs, *flags):
    """Returns each named job's fate."""
    budgettop.use(cluster)
    names = {job: name for name, job in jobs.items()}
    fates = {}

    def change(command):
        done = budgettop(*command.split(), "--yes", "--json", *flags, status=0).json()
        fates.update({names[row["job"]]: row["fate"] for row in done["jobs"]})

    for command in CHANGES:
        change(command)
    # Just above what is counted; ending the spender then makes Slurm count the rest.
    change(f"set risky {cluster.usage('risky')['billing'] + 100}min")
    counted = cluster.usage("risky")["billing"]
    cluster.run("scancel", jobs["spender"])
    wait_for(lambda: cluster.usage("risky")["billing"] > counted, "the spender to be charged")
    cluster.end_time_now(jobs["sentinel"])
    return fates


def killed(cluster, jobs):
    """The sentinel ends at the same periodic check that enforces budgets."""
    cluster.wait_for_job(jobs["sentinel"], "TIMEOUT")
    others = {name: job for name, job in jobs.items() if name not in ("sentinel", "spender")}
    return {name for name, job in others.items() if cluster.job(job).state != "RUNNING"}


def test_plans_name_exactly_the_jobs_that_slurm_kills(start_cluster, budgettop):
    budgettop.configure("[money]\ntres = billing\n")
    killing, safe = start_cluster(), start_cluster("AccountingStorageEnforce=safe,qos")
    killing_jobs, safe_jobs = start_jobs(killing), start_jobs(safe)

    budgettop.use(killing)
    refused = budgettop("set", "dept", "0min", "--yes", status=1)
    assert f"job {killing_jobs['ancestor']}; add --allow-kill" in refused.stderr
    assert killing.limits("dept") == {}

    fates = change_all(killing, budgettop, killing_jobs, "--allow-kill")
    assert change_all(safe, budgettop, safe_jobs) == {}

    certain = {name for name, fate in fates.items() if fate == "killed"}
    at_risk = {name for name, fate in fates.items() if fate == "at_risk"}
    assert certain >= {"own limit", "ancestor", "no qos", "unmasked", "billed"}
    assert (certain | at_risk) - {"own limit", "ancestor", "no qos", "unmasked", "billed"} == {
        "uncounted",
        "spender",
    }
    killing.wait_for_job(killing_jobs["uncounted"], "TIMEOUT")
    assert killed(killing, killing_jobs) == (certain | at_risk) - {"spender"}
    assert killed(safe, safe_jobs) == set()

    budgettop.use(killing)
    waiting = killing.sbatch("-A plain -t 30")
    killing.wait_for_job(waiting, "PENDING", "AssocGrpBillingMinutes")
    done = budgettop("raise", "plain", "100h", "--yes", "--json", status=0).json()
    assert [(row["job"], row["fate"]) for row in done["jobs"]] == [(waiting, "released")]
    killing.wait_for_job(waiting, "RUNNING")
