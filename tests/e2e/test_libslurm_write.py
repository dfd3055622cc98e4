"""The libslurm source's compare-and-set, below the plans and the journal."""

import concurrent.futures
import time

import pytest

from harness import wait_for
from harness.source import UNLIMITED, ask, counts

pytestmark = pytest.mark.releases


@pytest.fixture(scope="module", autouse=True)
def more_holders(cluster):
    cluster.sacctmgr("add user ana account=chem partition=gpu")
    cluster.sacctmgr("add coordinator account=science names=pi_chem")
    cluster.sacctmgr("add cluster other")
    cluster.sacctmgr("add account paid cluster=other")


def write(budgettop, *items, **options):
    return ask(budgettop, "write", "lab", *items, **options)


def with_hook(budgettop, script):
    """An environment in which `script` runs between the comparison and the change."""
    path = budgettop.write("hook", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return {"BEFORE_CHANGE": path}


@pytest.mark.parametrize("holder", ["chem", "chem/ana", "chem/ana/gpu", "qos:grant"])
def test_one_value_changes_and_is_cleared_again(cluster, budgettop, holder):
    before, limits, began = cluster.dump(), cluster.limits(holder), int(time.time())
    write(budgettop, f"set|{holder}|gres/gpu:titanrtx|none|0")
    assert cluster.limits(holder) == {**limits, "gres/gpu:titanrtx": 0}
    after = cluster.dump()
    assert after == {
        **before,
        holder: {**before[holder], "GrpTRESMins": after[holder]["GrpTRESMins"]},
    }
    assert ask(budgettop, "stored", "lab", f"set|{holder}|gres/gpu:titanrtx|5|6").json() == [[0, 6]]
    write(budgettop, f"set|{holder}|gres/gpu:titanrtx|0|none")
    assert cluster.dump() == before

    log = ask(budgettop, "transactions", began).json()
    assert [(row["actor"], row["holder"], counts(row.get("limits", []))) for row in log[-2:]] == [
        ("root", holder, {**limits, "gres/gpu:titanrtx": 0}),
        ("root", holder, limits),
    ]


def test_another_cluster_is_left_alone(cluster, budgettop):
    write(budgettop, "set|paid|node|none|12")
    listing = cluster.sacctmgr("show assoc where account=paid user= format=Cluster,GrpTRESMins")
    assert sorted(listing.split()) == ["lab|node=12", "other|"]
    cluster.sacctmgr("modify account paid where cluster=other set GrpTRESMins=node=99")
    log = ask(budgettop, "transactions", 0).json()
    assert [counts(row.get("limits", [])) for row in log if row["holder"] == "paid"] == [
        {},
        {"node": 12},
    ]
    assert (
        "cluster other" in ask(budgettop, "write", "other", "set|paid|node|12|1", status=1).stderr
    )


def test_limits_given_at_birth_are_in_the_log(cluster, budgettop):
    cluster.sacctmgr("add account born cluster=lab GrpTRESMins=cpu=77")
    log = {row["holder"]: row.get("limits") for row in ask(budgettop, "transactions", 0).json()}
    assert counts(log["born"]) == {"cpu": 77}
    assert "qos:grant" in log and "science" not in log


@pytest.mark.parametrize(
    "bad, cause",
    [
        ("set|chem|gres/gpu|5999|1", "changed by someone else"),
        ("set|nowhere|cpu|none|1", "nowhere is not in Slurm's database"),
        ("set|chem/ben|cpu|none|1", "chem/ben is not in Slurm's database"),
        ("set|chem|gres/tpu|none|1", "gres/tpu"),
        ("set|bio|cpu|100000|2", "twice"),
        ("weights|thin|a|b", "together"),
    ],
)
def test_one_bad_item_changes_nothing(cluster, budgettop, bad, cause):
    assert cause in write(budgettop, "set|bio|cpu|100000|1", bad, status=1).stderr
    assert cluster.limits("bio") == {"cpu": 100000}


def test_a_hook_that_fails_or_a_writer_that_dies_in_it_changes_nothing(cluster, budgettop):
    for script, cause in [("exit 1", "the hook said no"), ("kill -KILL $PPID", "signal 9")]:
        env = with_hook(budgettop, script)
        assert cause in write(budgettop, "set|bio|cpu|100000|1", env=env, status=1).stderr
    assert ask(budgettop, "stored", "lab", "set|bio|cpu|0|0").json() == [[100000, 0]]


@pytest.mark.parametrize("holder", ["pcdefault", "qos:normal"])
def test_racing_writers_lose_nothing(cluster, budgettop, holder):
    """Two TRES of one row, since Slurm rewrites the row's whole text for either."""
    cluster.set_limits(holder, "cpu=1000,node=1000")

    def raise_often(tres):
        return [write(budgettop, f"add|{holder}|{tres}|0|1").json()[0][1] for _ in range(6)]

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        written = list(pool.map(raise_often, ["cpu", "cpu", "node", "node"]))
    assert cluster.limits(holder) == {"cpu": 1012, "node": 1012}
    assert sorted(written[0] + written[1]) == list(range(1001, 1013))
    cluster.set_limits(holder, "cpu=-1,node=-1")


def test_a_colleague_is_not_overwritten_after_the_locks_are_lost(cluster, budgettop):
    env = with_hook(budgettop, "touch locked; while [ ! -e go ]; do sleep 0.1; done")
    items = ["set|chem/pi_chem|cpu|none|1", "set|bio/ben|cpu|none|1"]
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        result = pool.submit(write, budgettop, *items, env=env, status=1)
        wait_for((budgettop.folder / "locked").exists, "the writer to hold its locks")
        cluster.kill("slurmdbd")
        cluster.restart("slurmdbd")
        cluster.set_limits("bio/ben", "cpu=500")
        budgettop.write("go", "")
        assert "slurmdbd" in result.result().stderr
    assert (cluster.limits("bio/ben"), cluster.limits("chem/pi_chem")) == ({"cpu": 500}, {})
    # Until the controller has registered again, slurmdbd cannot pass changes on.
    cluster.restart("slurmctld")


@pytest.mark.parametrize(
    "user, item, cure",
    [
        ("ana", "set|bio|node|none|1", "coordinator of an account above it"),
        ("ana", "set|chem/ana|node|none|1", "coordinator of the account"),
        ("pi_chem", "set|science|node|none|1", "coordinator of an account above it"),
        ("pi_chem", "set|qos:grant|node|none|1", "only an administrator"),
        ("pi_chem", "reset|chem", "only an administrator"),
        ("pi_chem", "weights|compute||cpu=2", "only an administrator"),
    ],
)
def test_denials_are_in_plain_words(cluster, budgettop, user, item, cure):
    before = cluster.dump()
    message = write(budgettop, item, user=user, status=1).stderr
    assert "permission" in message and cure in message
    assert cluster.dump() == before


def test_a_coordinator_changes_what_is_below_her(cluster, budgettop):
    result = write(budgettop, "set|bio/pi_bio|cpu|none|9", user="pi_chem")
    assert result.json() == [[UNLIMITED, 9]] and cluster.limits("bio/pi_bio") == {"cpu": 9}
    may_raise = cluster.release < "24.05"
    result = write(budgettop, "set|bio/pi_bio|cpu|9|10", user="pi_chem", status=int(not may_raise))
    assert cluster.limits("bio/pi_bio") == {"cpu": 10 if may_raise else 9}
    assert may_raise or "permission to raise" in result.stderr


def test_usage_is_reset_after_the_limits_are_changed(cluster, budgettop):
    job = cluster.sbatch("-A chem -p thin -n 4 --qos=grant -t 5", script="sleep 2")
    cluster.wait_for_job(job, "COMPLETED")
    holders = ["science", "chem", "chem/ana", "qos:grant"]
    assert all(cluster.usage(holder)["billing"] for holder in holders)
    write(budgettop, "set|chem|node|none|50", "reset|chem", "reset|qos:grant")
    assert not any(cluster.usage(holder)["billing"] for holder in holders)
    assert cluster.limits("chem")["node"] == 50


def test_weights_are_compared_set_and_cleared(cluster, budgettop):
    def weights():
        return ask(budgettop, "stored", "lab", "weights|compute").json()[0][0]

    write(budgettop, "weights|compute||CPU=2,Mem=1G")
    assert "TRESBillingWeights=CPU=2,Mem=1G" in cluster.scontrol("show partition compute")
    assert "someone else" in write(budgettop, "weights|compute||CPU=3", status=1).stderr
    assert "not accept" in write(budgettop, "weights|compute|CPU=2,Mem=1G|no=1", status=1).stderr
    assert weights() == "CPU=2,Mem=1G"
    write(budgettop, "weights|compute|CPU=2,Mem=1G|")
    assert weights() == ""
