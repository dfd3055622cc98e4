"""A budget in a NoDecay QOS holds while fair share decays, and doctor finds each way round it."""

import shlex

import pytest

from harness import wait_for
from harness.changes import CENTS, log
from harness.source import read

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = "PriorityDecayHalfLife=1"


@pytest.fixture(autouse=True)
def cents(budgettop):
    budgettop.configure(CENTS)


def controller_rows(budgettop, account):
    """What slurmctld holds for each row: its QOS, and its default."""
    rows = read(budgettop)["holders"]
    return {
        name: (sorted(row["allowed_qos"].split(",")), row.get("default_qos"))
        for name, row in rows.items()
        if row.get("account") == account
    }


def job_qos(cluster, job):
    return set(cluster.run("squeue", "-h", f"--jobs={job}", "--format=%q").stdout.split())


def findings(budgettop):
    found = budgettop("doctor", "--json").json()["findings"]
    return {item["code"]: item for item in found if item["code"].startswith("nodecay")}


def test_a_spent_budget_stays_spent_while_fair_share_decays(cluster, budgettop):
    cluster.sacctmgr("add qos high")
    cluster.sacctmgr("add qos free UsageFactor=0")
    cluster.sacctmgr("add account sub parent=chem")
    cluster.sacctmgr("add user ben,pi_bio account=sub")
    cluster.sacctmgr("modify user ana where account=chem set qos=normal,high DefaultQOS=high")
    cluster.sacctmgr("modify user pi_chem where account=chem set qos+=free")
    cluster.sacctmgr("modify account sub set qos=normal")
    cluster.sacctmgr("modify user ben where account=sub set qos=normal")
    cluster.set_limits("chem", "cpu=2")
    cluster.set_limits("science", "cpu=900000")
    running = cluster.sbatch("-A chem -t 1", user="pi_chem")
    cluster.wait_for_job(running, "RUNNING")
    held = [
        cluster.sbatch("-A chem -H -n 128 -t 5", script="sleep 2"),
        cluster.sbatch("-A sub -H -t 1 --array=1-3", user="ben"),
        cluster.sbatch("-A sub -H -t 1 -n 1 : -A sub -t 1 -n 1", user="pi_bio"),
    ]

    before = cluster.dump()
    plan = " ".join(budgettop("nodecay", "chem", "--dry-run", status=0).stdout.split())
    assert cluster.dump() == before
    assert "qos:chem-lab Budget unlimited $0.02" in plan
    assert "no longer bind the jobs of chem: science." in plan
    assert f"not taken from this budget: {running}." in plan
    assert "chem can no longer use QOS" in plan and "high" in plan

    budgettop("nodecay", "chem", "--yes", status=0)
    only = (["chem-lab"], "chem-lab")
    assert {**controller_rows(budgettop, "chem"), **controller_rows(budgettop, "sub")} == {
        **dict.fromkeys(("chem", "chem/ana", "sub", "sub/ben", "sub/pi_bio"), only),
        "chem/pi_chem": (["chem-lab", "free"], "chem-lab"),
    }
    after = cluster.dump()
    assert after["sub/pi_bio"] == before["sub/pi_bio"] and after["bio"] == before["bio"]
    assert cluster.limits("qos:chem-lab") == {"cpu": 2}
    assert cluster.limits("chem") == {"billing": 60000000, "gres/gpu": 6000}
    assert [job_qos(cluster, job) for job in held] == [{"chem-lab"}] * 3
    assert job_qos(cluster, running) == {"normal"}
    assert findings(budgettop) == {}
    entries = budgettop.journal.read_text()
    budgettop("nodecay", "chem", "--yes", status=0)
    assert budgettop.journal.read_text() == entries
    escape = ("sbatch", "-A", "chem", "--qos=normal", "--output=/dev/null", "--wrap=true")
    assert "Invalid qos" in cluster.run(*escape, user="ana", check=False).stderr

    cluster.run("scancel", running, *held[1:])
    cluster.scontrol(f"release {held[0]}")
    wait_for(lambda: cluster.job(held[0]).state in ("COMPLETED", "TIMEOUT"), "the job to end")
    spent = wait_for(lambda: cluster.usage("qos:chem-lab")["cpu"], "its charge")
    waiting = cluster.sbatch("-A chem -t 1")
    wait_for(lambda: cluster.usage("chem")["cpu"] <= spent / 2, "fair share to decay", timeout=150)
    assert cluster.usage("qos:chem-lab")["cpu"] == spent
    cluster.wait_for_job(waiting, "PENDING", "QOSGrpCPUMinutesLimit")
    cluster.cancel_jobs()


def test_doctor_finds_each_way_round_and_its_line_mends_it(cluster, budgettop):
    cluster.sacctmgr("add qos bio-own GrpTRESMins=cpu=5")
    cluster.sacctmgr("add qos wide GrpTRESMins=cpu=999999")
    decay = budgettop("doctor", "--json").json()["findings"]
    assert any("budgettop nodecay " in item["mend"] for item in decay if item["code"] == "decay")
    budgettop("nodecay", "bio", "--qos", "bio-own", "--yes", status=0)
    assert cluster.limits("qos:bio-own") == {"cpu": 100000}
    assert findings(budgettop) == {}
    assert "qos:bio-own" in [row["holder"] for row in log(budgettop, "bio")]

    def expect(*codes):
        wait_for(lambda: set(findings(budgettop)) == set(codes), lambda: str(findings(budgettop)))
        return findings(budgettop)

    def mend(*codes):
        program, *words = shlex.split(expect(*codes)[codes[0]]["mend"])
        if program == "budgettop":
            budgettop(*words, "--yes", status=0)
        else:
            cluster.run(program, "--immediate", *words)
        expect()

    cluster.sacctmgr("modify user ben where account=bio set qos+=normal")
    mend("nodecay-other-qos")
    cluster.sacctmgr("modify user ben where account=bio set qos=bio-own,normal DefaultQOS=normal")
    cluster.sbatch("-A bio -H -t 1", user="ben")
    mend("nodecay-other-default", "nodecay-other-qos", "nodecay-pending-job")
    cluster.cancel_jobs()
    cluster.sacctmgr("modify account paid set qos+=bio-own")
    mend("nodecay-other-account")
    cluster.sacctmgr("modify qos bio-own set flags=DenyOnLimit")
    cluster.scontrol("update PartitionName=thin QOS=wide")
    mend("nodecay-flag", "nodecay-partition-qos")
    flags = cluster.dump()["qos:bio-own"]["Flags"].split(",")
    assert sorted(flags) == ["DenyOnLimit", "NoDecay", "OverPartQOS"]
    cluster.sacctmgr("modify qos bio-own set UsageFactor=0.5")
    mend("nodecay-usage-factor")
    assert cluster.limits("qos:bio-own") == {"cpu": 100000}

    cluster.sacctmgr("add cluster other")
    cluster.sacctmgr("add account bio cluster=other qos=bio-own,wide")
    expect("nodecay-shared")
    refused = budgettop("nodecay", "paid", "--qos", "wide", "--yes", status=1)
    assert "qos:wide is in use on another cluster" in refused.stderr


def test_the_plans_commands_make_the_same_change(cluster, budgettop):
    cluster.sacctmgr("modify user ana where account=pcdefault set DefaultQOS=normal")
    cluster.set_limits("pcdefault", "cpu=7")
    cluster.sbatch("-A pcdefault -H -t 1")

    def changes():
        return budgettop("nodecay", "pcdefault", "--dry-run", "--json", status=0).json()["changes"]

    for change in sorted(changes(), key=lambda change: " add " not in change["command"]):
        cluster.run(*shlex.split(change["command"]), stdin="y\n")
    assert changes() == []
    assert cluster.limits("qos:pcdefault-lab") == {"cpu": 7}
    cluster.cancel_jobs()


def test_slurmrestd_and_plain_users_are_refused(cluster, budgettop):
    before = cluster.dump()
    refused = budgettop("nodecay", "paid", "--dry-run", user="ana", status=1)
    assert "administrators only" in refused.stderr
    budgettop.use(cluster, "rest")
    assert "needs --source libslurm" in budgettop("nodecay", "paid", "--yes", status=1).stderr
    assert cluster.dump() == before


def test_the_rows_of_a_qos_that_was_deleted_are_not_disputed(cluster, budgettop):
    cluster.sacctmgr("add account gone")
    cluster.set_limits("gone", "cpu=500")
    budgettop("nodecay", "gone", "-y", status=0)
    budgettop("raise", "gone", "1", "-y", status=0)
    cluster.sacctmgr("modify account gone set qos=normal DefaultQOS=normal")
    cluster.sacctmgr("delete qos gone-lab")
    rows = [row for row in log(budgettop, "qos:gone-lab") if row["entry"] and row["tres"]]
    assert [(row["new_minutes"], row["dispute"]) for row in rows] == [(500, None), (600, None)]
