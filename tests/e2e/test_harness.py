"""The harness itself: if it missed a fault, the other tests would pass for nothing."""

import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from harness import descendants, tool, wait_for
from harness.relay import NEWEST_API


def test_sanitizer_report_of_a_child_fails_the_test(budgettop):
    if budgettop("sanitized", program=tool("misbehave")).returncode != 0:
        pytest.skip("built without --enable-sanitizers")
    for fault, report in [("use-after-free", "heap-use-after-free"), ("overflow", "overflow")]:
        with pytest.raises(AssertionError, match=f"(?s)a sanitizer reported.*{report}"):
            budgettop(fault, program=tool("misbehave"))


def test_caps_on_memory_and_time(budgettop):
    with pytest.raises(AssertionError, match="over 50 MB"):
        budgettop("hoard", program=tool("misbehave"), memory_mb=50)
    with pytest.raises(AssertionError, match="ran for over"):
        budgettop("hoard", program=tool("misbehave"), timeout=0.3)


def test_console(console):
    script = 'while read -r line; do echo "[$line] $(stty size)"; done; exit 3'
    shell = console("-c", script, program="/bin/sh", size=(90, 20))
    shell.type("né;")
    shell.keys("Enter")
    shell.wait_for("[né;] 20 90")
    shell.resize(100, 30)
    wait_for(lambda: shell.keys("Enter") or "[] 30 100" in shell.screen(), "the new size")
    shell.keys("C-d")
    assert shell.exit_status() == 3


@pytest.mark.releases
def test_cluster_enforces_limits(cluster, budgettop):
    assert budgettop("-un", program="/usr/bin/id", user="ana").stdout == "ana\n"
    assert cluster.limits("chem") == {"billing": 60000000, "gres/gpu": 6000}
    cluster.sacctmgr("add user ana account=chem partition=gpu")
    before = cluster.dump()
    holders = ["bio", "chem/ana", "chem/ana/gpu", "qos:normal"]
    for holder in holders:
        cluster.set_limits(holder, "cpu=0")
    assert {name for name, row in cluster.dump().items() if row != before[name]} == set(holders)
    cluster.set_limits("qos:normal", "cpu=-1")

    job = cluster.sbatch("-A bio -n 64 -t 5", user="ben", script="sleep 2")
    cluster.wait_for_job(job, "PENDING", "AssocGrpCPUMinutesLimit")
    cluster.set_limits("bio", "cpu=-1")
    cluster.wait_for_job(job, "COMPLETED")
    wait_for(lambda: cluster.usage("bio/ben")["cpu"] >= 2, "the job's usage")
    assert cluster.usage("qos:normal")["cpu"] == cluster.usage("science")["cpu"]

    api = f"v0.0.{NEWEST_API[cluster.release]}"
    headers = {"X-SLURM-USER-NAME": "ben", "X-SLURM-USER-TOKEN": cluster.token("ben")}
    request = urllib.request.Request(f"{cluster.rest_url}/slurm/{api}/jobs", headers=headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        assert b'"bio"' in reply.read()


@pytest.mark.releases
def test_bulk_data_is_what_slurm_would_make(cluster):
    cluster.past()
    report = (
        "-nP -t minutes cluster AccountUtilizationByUser start=now-40days format=Account,Login,Used"
    )
    assert "chem|ana|14400" in cluster.run("sreport", *report.split()).stdout

    cluster.grow(60, 2)
    cluster.sacctmgr("add user ben account=proj59")
    assert cluster.limits("proj59") == {"billing": 100059}
    assert cluster.usage("proj59/u1")["cpu"] == 0
    below = cluster.sacctmgr("show assoc account=dept1 withsubaccounts format=Account,User")
    assert len(below.splitlines()) == 1 + 10 * 3 + 1


@pytest.mark.skipif(os.geteuid() != 0, reason="a test cluster needs root")
def test_cluster_ends_when_its_owner_is_killed():
    script = (
        "from cluster.slurm import Cluster; c = Cluster.start();"
        "c.wait_for_job(c.sbatch(), 'RUNNING');"
        "print(c.folder, c.pid('munged'), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    tests = Path(__file__).parents[1]
    with subprocess.Popen([sys.executable, "-Bc", script], cwd=tests, **pipes) as owner:
        folder, munged = owner.stdout.readline().split()
        keeper = Path(f"/proc/{munged}/stat").read_text().split()[3]
        processes = descendants(int(keeper))
        owner.kill()
    wait_for(lambda: not os.path.exists(folder), "the cluster's folder to go")
    assert [pid for pid in processes if os.path.exists(f"/proc/{pid}")] == []
