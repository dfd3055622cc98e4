"""A QOS with UsageFactor=0, in which a group whose budget is spent may go on."""

import shlex

import pytest

from harness import wait_for

pytestmark = pytest.mark.releases


@pytest.fixture(scope="module", autouse=True)
def spent(cluster):
    cluster.sacctmgr("add qos free set UsageFactor=0 GrpTRESMins=cpu=1000000000")
    cluster.sacctmgr("add qos bare set UsageFactor=0")
    cluster.sacctmgr("add qos tiny set UsageFactor=0 GrpTRESMins=cpu=0")
    cluster.sacctmgr("modify account bio set qos+=bare,free,tiny")
    cluster.set_limits("bio", "cpu=0")
    cluster.set_limits("pcdefault", "cpu=0")


@pytest.fixture(autouse=True)
def priced(cluster, budgettop):
    budgettop.configure("[money]\ntres = cpu\nprice = 0.06")
    yield
    cluster.cancel_jobs()


def quote(budgettop, options, user="ben"):
    args = ["quote", "--json", "-t", "20", *options.split()]
    return budgettop(*args, user=user, status=0).json()["quotes"][0]


def masks(budgettop):
    findings = budgettop("doctor", "--json").json()["findings"]
    return [finding["subject"] for finding in findings if finding["code"] == "masked-by-qos"]


def test_why_offers_it_and_its_command_starts_the_job(cluster, budgettop):
    job = cluster.sbatch("-t 20", user="ben")
    cluster.wait_for_job(job, "PENDING", "AssocGrpCPUMinutesLimit")
    assert budgettop("why", job, "--json", user="ben", status=0).json()["free_qos"] == "free"
    command = budgettop("why", job, status=0).stdout.split("To run it free")[1].splitlines()[0]
    cluster.run(*shlex.split(command), user="ben")
    cluster.wait_for_job(job, "RUNNING")


def test_quote_offers_it_to_those_who_may_use_it(cluster, budgettop):
    made = quote(budgettop, "")
    assert (made["affordable"], made["free_qos"]) == ("no", "free")
    assert "With --qos=free it would run" in budgettop("quote", "-t", "20", user="ben").stdout
    made = quote(budgettop, "-q free")
    assert (made["affordable"], made["cost"], made["free_qos"]) == ("yes", "0.00", None)
    made = quote(budgettop, "-A pcdefault", user="ana")
    assert (made["affordable"], made["free_qos"]) == ("no", None)


def test_without_a_limit_of_its_own_it_does_not_get_past_the_budget(cluster, budgettop):
    made = quote(budgettop, "-q bare")
    assert (made["affordable"], made["limited_by"], made["free_qos"]) == ("no", "bio", "free")
    cluster.wait_for_job(
        cluster.sbatch("-q bare", user="ben"), "PENDING", "AssocGrpCPUMinutesLimit"
    )


def test_a_held_free_job_asks_for_no_money(cluster, budgettop):
    job = cluster.sbatch("-q tiny -t 20", user="ben")
    cluster.wait_for_job(job, "PENDING", "QOSGrpCPUMinutesLimit")
    text = " ".join(budgettop("why", job, status=0).stdout.split())
    assert "this job is free, but Slurm starts it only if its full price, $0.02, fits" in text
    assert "asks for" not in text and "Cost $0.00 an hour" in text


def test_doctor_leaves_it_alone_unless_it_is_a_partitions(cluster, budgettop):
    assert not {"qos:free", "qos:tiny"} & set(masks(budgettop))
    cluster.scontrol("update PartitionName=thin QOS=free")
    wait_for(lambda: "qos:free" in masks(budgettop), "doctor to see the partition's QOS")
    assert quote(budgettop, "-p thin")["cost"] == "0.02"
