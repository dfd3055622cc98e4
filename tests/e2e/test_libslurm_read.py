"""What the libslurm source reads, set against what Slurm's own commands say."""

import datetime
import time

import pytest

from harness import parse_tres, source, wait_for
from harness.source import ask, counters, counts, read

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = """
AccountingStorageEnforce=safe
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=YEARLY
PrivateData=usage
PriorityWeightFairshare=1000
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
"""
HOLDERS = ["root", "science", "chem", "chem/ana", "chem/ana/gpu", "bio", "bio/ben", "qos:grant"]


@pytest.fixture(scope="module")
def finished(cluster):
    """Jobs that have used something, for every kind of holder."""
    cluster.sacctmgr("add user ana account=chem partition=gpu")
    cluster.sacctmgr("add coordinator account=bio names=pi_bio")
    cluster.set_limits("chem/ana/gpu", "gres/gpu=5000,billing=0")
    cluster.set_limits("chem/ana/gpu", "billing=-1")
    jobs = [
        cluster.sbatch("-A chem -p gpu --gres=gpu:2 -t 5", script="sleep 3"),
        cluster.sbatch("-A chem -p thin -n 4 --qos=grant -t 5", script="sleep 3"),
        cluster.sbatch("-A bio -n 60 -t 5", user="ben", script="sleep 3"),
    ]
    for job in jobs:
        cluster.wait_for_job(job, "COMPLETED")
    return jobs


def minutes_used(holder):
    seconds = counters(holder, "used_seconds")
    return {tres: count // 60 for tres, count in seconds.items() if count >= 60}


def test_usage_and_limits_equal_slurms_for_every_kind_of_holder(cluster, budgettop, finished):
    holders = read(budgettop)["holders"]
    for name in HOLDERS:
        used = {tres: minutes for tres, minutes in cluster.usage(name).items() if minutes}
        assert used, name
        assert minutes_used(holders[name]) == used, name
        assert counters(holders[name], "limit_minutes") == cluster.limits(name), name
    assert holders["chem"]["parent_account"] == "science"
    assert sorted(holders["chem"]["allowed_qos"].split(",")) == ["grant", "normal"]
    assert holders["qos:grant"]["no_decay"] and "no_decay" not in holders["qos:normal"]


def test_raw_usage_and_fair_share_equal_sshares(cluster, budgettop, finished):
    def from_sshare():
        listing = cluster.run("sshare", "-anPm", "-o", "Account,User,Partition,RawUsage,FairShare")
        rows = [line.strip().split("|") for line in listing.stdout.splitlines()]
        return {"/".join(filter(None, row[:3])): tuple(row[3:]) for row in rows}

    def from_source():
        return {
            name: (str(row["raw_usage"]), f"{row['fair_share']:f}" if "user" in row else "")
            for name, row in read(budgettop)["holders"].items()
            if "qos" not in row
        }

    # The controller may work out fair share anew between the two.
    wait_for(lambda: from_source() == from_sshare(), lambda: (from_source(), from_sshare()), 10)
    assert int(from_source()["chem"][0]) > 0


def test_a_read_fetches_only_what_it_asks_for(cluster, budgettop, finished):
    def users(**request):
        snapshot = read(budgettop, source.ACCOUNTS, **request)
        assert {"science", "bio", "qos:grant"} <= snapshot["holders"].keys()
        assert not snapshot["jobs"] and not snapshot["partitions"] and not snapshot["nodes"]
        assert not snapshot["cluster"]["parts"] & source.USERS
        return {name for name in snapshot["holders"] if "/" in name} - {"root/root"}

    assert users() == set()
    assert users(accounts="bio") == {"bio/ben", "bio/pi_bio"}
    assert users(accounts="paid", users="ben,pi_chem") == {"paid/ana", "bio/ben", "chem/pi_chem"}


def test_an_account_that_is_added_or_moved_has_its_parent(cluster, budgettop):
    def parent():
        return read(budgettop, source.ACCOUNTS)["holders"].get("new", {}).get("parent_account")

    cluster.sacctmgr("add account new parent=paid")
    wait_for(lambda: parent() == "paid", "the new account")
    cluster.sacctmgr("modify account new set parent=pcdefault")
    wait_for(lambda: parent() == "pcdefault", "the account to move")


def test_policy_partitions_and_nodes(cluster, budgettop):
    cluster.scontrol("update partitionname=thin maxtime=90 defaulttime=30 defmempercpu=512")
    snapshot = read(budgettop)
    assert snapshot["cluster"]["name"] == "lab"
    assert snapshot["cluster"]["release"].startswith(cluster.release)
    assert "gres/gpu:titanrtx" in snapshot["cluster"]["tres_names"].split(",")
    assert snapshot["policy"] == {
        **dict.fromkeys(["is_known", "is_multifactor", "enforces_limits", "is_safe"], True),
        **dict.fromkeys(["private_usage", "allocates_cores", "allocates_memory"], True),
        "allows_any_qos": True,
        "calc_period_seconds": 60,
        "reset_period": "yearly",
        "formula": "max_tres",
        "default_mem_per_cpu_mb": 1024,
        "slurm_conf_path": str(cluster.slurm_conf),
    }
    partitions = {row["name"]: row for row in snapshot["partitions"]}
    thin = partitions["thin"]
    assert thin["billing_weights"] == "CPU=1000.0,Mem=182044.0T"
    assert (thin["max_time_minutes"], thin["default_time_minutes"]) == (90, 30)
    assert thin["default_mem_per_cpu_mb"] == 512
    assert counts(partitions["gpu"]["total"])["gres/gpu"] == 4
    assert partitions["compute"]["is_default"] and partitions["paid"]["allow_accounts"] == "paid"
    nodes = {row["name"]: row for row in snapshot["nodes"]}
    assert (nodes["hpc1"]["partitions"], nodes["hpc1"]["cpus"]) == ("compute,paid", 64)
    assert nodes["gpu1"]["gres"] == "gpu:titanrtx:4"


@pytest.mark.parametrize(
    "user, role",
    [("root", "admin"), ("labadmin", "admin"), ("pi_bio", "coordinator"), ("ana", "user")],
)
def test_roles(cluster, budgettop, finished, user, role):
    coordinates = {"coordinates": "bio"} if role == "coordinator" else {}
    viewer = read(budgettop, source.VIEWER, user=user)["viewer"]
    assert viewer == {"user": user, "role": role, **coordinates}


def test_an_operator_sees_everything(cluster, budgettop):
    cluster.sacctmgr("modify user ben set adminlevel=operator")
    wait_for(lambda: read(budgettop, user="ben")["viewer"]["role"] == "operator", "the new role")
    assert "usage" not in read(budgettop, user="ben")["holders"]["chem"]


def test_private_data_leaves_hidden_accounts_in_their_place(cluster, budgettop, finished):
    holders = read(budgettop, source.ACCOUNTS, user="pi_chem")["holders"]
    assert list(holders) == ["root", "science", "chem", "chem/pi_chem", "qos:grant", "qos:normal"]
    for name, parent in [("chem", "science"), ("science", "root"), ("root", None)]:
        assert (holders[name]["usage"], holders[name]["limits"]) == ("hidden", "hidden")
        assert holders[name].get("parent_account") == parent
        assert "counters" not in holders[name]

    holders = read(budgettop, user="pi_bio")["holders"]
    assert counters(holders["bio"], "limit_minutes") == {"cpu": 100000}
    assert "bio/ben" in holders and holders["science"]["usage"] == "hidden"
    assert holders["science"]["parent_account"] == "root"


def test_someone_unknown_to_slurm_is_told_why_she_sees_nothing(cluster, budgettop):
    assert "PrivateData" in budgettop("show", user="labrest", status=1).stderr


def test_a_token_for_slurmrestd_does_not_replace_munge(cluster, budgettop):
    assert "chem" in read(budgettop, env={"SLURM_JWT": "expired.long.ago"})["holders"]


def test_finished_jobs_equal_sacct(cluster, budgettop, finished):
    def from_sacct():
        fields = "JobID,User,Account,Partition,QOS,State,ElapsedRaw,AllocTRES"
        listing = cluster.run(
            "sacct", "-anPX", "--noconvert", "-j", ",".join(finished), "-o", fields
        )
        return [line.split("|") for line in listing.stdout.splitlines()]

    wait_for(lambda: [row[5] for row in from_sacct()] == ["COMPLETED"] * 3, "the database")
    now = int(time.time())
    runs = {
        run["label"]: run for run in ask(budgettop, "runs", now - 3600, now + 60, "", "").json()
    }
    for row in from_sacct():
        run = runs[row[0]]
        keys = ("label", "user", "account", "partition", "qos", "state", "elapsed_seconds")
        assert [str(run[key]) for key in keys] == row[:7]
        assert counts(run["allocated"]) == parse_tres(row[7])
        steps = cluster.run("sacct", "-nP", "--noconvert", "-j", f"{row[0]}.batch", "-o", "MaxRSS")
        assert run["largest_step_rss_kb"] == int(steps.stdout) // 1024
    of_ben = ask(budgettop, "runs", now - 3600, now + 60, "bio,chem", "ben,nobody_known").json()
    assert [run["label"] for run in of_ben] == finished[2:]


def test_jobs_in_every_phase(cluster, budgettop, finished):
    running = cluster.sbatch("-A pcdefault -n 3 -t 7 -J 'a job'")
    endless = cluster.sbatch("-A paid -p paid")
    held = cluster.sbatch("-A bio -n 64 -t 10000 --array=4-9", user="ben")
    cluster.wait_for_job(running, "RUNNING")
    cluster.wait_for_job(endless, "RUNNING")
    cluster.wait_for_job(held, "PENDING", "AssocGrpCPUMinutesLimit")
    cluster.scontrol(f"suspend {endless}")
    jobs = {job["label"]: job for job in read(budgettop, source.JOBS)["jobs"]}
    assert list(jobs) == [running, endless, f"{held}_[4-9]"]
    job = jobs[running]
    assert (job["name"], job["user"], job["phase"]) == ("a job", "ana", "running")
    assert job["end_time"] - job["start_time"] == 420 and job["time_limit_minutes"] == 7
    assert counts(job["tres"]) == {"cpu": 3, "mem": 3072, "node": 1, "billing": 3}
    assert jobs[endless]["phase"] == "suspended"
    # Newer releases give such a job a year.
    limit = cluster.run("squeue", "-h", "-j", endless, "-o", "%l").stdout.strip()
    minutes = {"UNLIMITED": None, "365-00:00:00": 525600}[limit]
    assert jobs[endless].get("time_limit_minutes") == minutes
    assert ("end_time" in jobs[endless]) == bool(minutes)
    job = jobs[f"{held}_[4-9]"]
    assert job["reason"] == "AssocGrpCPUMinutesLimit" and counts(job["tres"])["cpu"] == 64

    def runs():
        now = int(time.time())
        listed = ask(budgettop, "runs", now - 3600, now + 60, "", "").json()
        return [(run["label"], run["state"], "start_time" in run) for run in listed]

    wait_for(lambda: (f"{held}_[4-9]", "PENDING", False) in runs(), runs)
    cluster.scontrol(f"requeuehold {running}")
    wait_for(lambda: (running, "REQUEUED", True) in runs(), runs)
    cluster.cancel_jobs()


def test_history_and_runs_over_thirty_days(cluster, budgettop, finished):
    cluster.past()
    today = datetime.datetime.combine(datetime.date.today(), datetime.time())
    days = [int((today - datetime.timedelta(days=ago)).timestamp()) for ago in range(30, -1, -1)]

    def cpu_seconds(*words):
        samples = ask(budgettop, "history", days[0], days[-1], *words).json()
        found = [(s["holder"], s["starts"], s["seconds"]) for s in samples if s["tres"] == "cpu"]
        return sorted(found)

    def expected(**jobs_a_day):
        return sorted(
            (name.replace("__", "/"), day, jobs * 4 * 7200)
            for name, jobs in jobs_a_day.items()
            for day in days[:-1]
        )

    assert cpu_seconds("") == expected(root=2, science=2, chem=2)
    assert cpu_seconds("science") == expected(science=2, chem=2)
    assert cpu_seconds("chem", "users") == expected(chem=2, chem__ana=1, chem__pi_chem=1)

    # From 05:00, the first slice of time ends in the middle of a job.
    runs = ask(budgettop, "runs", days[0] + 5 * 3600, days[-1], "chem", "").json()
    starts = [run["start_time"] for run in runs]
    assert len({run["label"] for run in runs}) == len(runs) == 60 and starts == sorted(starts)


@pytest.mark.parametrize("command", [["show"], ["set", "chem", "1h", "--yes"]])
def test_without_a_configuration_it_says_so_and_does_not_wait(budgettop, command):
    result = budgettop(*command, status=1, timeout=30)
    assert "no Slurm configuration" in result.stderr and "--demo" in result.stderr


def test_a_broken_configuration_is_named(budgettop):
    conf = budgettop.write("slurm.conf", "ClusterName=lab\nNoSuchKey=1\n")
    result = budgettop("show", env={"SLURM_CONF": conf}, status=1, timeout=30)
    assert "NoSuchKey" in result.stderr and len(result.stderr.splitlines()) == 1
