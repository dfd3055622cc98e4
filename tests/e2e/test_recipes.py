"""doc/recipes.md, followed on a cluster that is set up as doc/getting-started.md leaves it."""

from decimal import Decimal

import pytest

from harness import wait_for
from harness.books import figures, grants, move_to_last_month, recorded_seconds
from harness.manual import Reader, conf_lines, edit_slurm_conf, moved_to_today, sections
from harness.price_lists import PriceLists, aws_product

WEIGHTS = 'DefaultTime=1-0 TRESBillingWeights="CPU=5000,Mem=0G'
SLURM_CONF_LINES = f"""
    AccountingStorageEnforce=associations,limits,qos,safe
    PriorityFlags=
    PartitionName=compute Nodes=hpc[1-2] Default=YES {WEIGHTS}"
    PartitionName=thin Nodes=thin1 {WEIGHTS}"
    PartitionName=gpu Nodes=gpu1 {WEIGHTS},GRES/gpu=120000"
    PartitionName=paid Nodes=hpc[1-2] {WEIGHTS}"
"""
SITE = "[money]\ntres = billing\nprice = 0.00001"
MINUTES_PER_DOLLAR = 6_000_000
RECIPES = sections("recipes.md")
TESTED = []
# So dear that a job of a few seconds costs whole cents.
DEAR = "[money]\ntres = billing\nprice = 0.001"


def recipe(title):
    TESTED.append(title)
    return pytest.mark.parametrize("steps", [RECIPES[title]], ids=[""])


@pytest.fixture
def reader(cluster, budgettop):
    cluster.cancel_jobs()
    for holder in ("chem", "bio", "pcdefault", "qos:grant"):
        cluster.set_limits(holder, "cpu=-1,billing=-1,gres/gpu=-1")
    budgettop.configure(SITE)
    return Reader(budgettop, cluster)


def grant(budgettop, account, name="first", amount="100"):
    budgettop("grant", "add", account, amount, "--name", name, "--yes", status=0)


def spent(budgettop, account):
    return figures(budgettop, account)[1]


def end_job(cluster, budgettop, options="", fails=False):
    """Runs a job of chem for a few seconds, and gives its number and its cost."""
    before = spent(budgettop, "chem")
    script = f"sleep {120 if fails else 2}"
    job = cluster.sbatch(f"-A chem -n 64 -t 3 --no-requeue {options}", script=script)
    if fails:
        cluster.wait_for_job(job, "RUNNING")
        wait_for(lambda: "RunTime=00:00:00" not in cluster.scontrol(f"show job {job}"), "a second")
        cluster.scontrol("update node=hpc2 state=down reason=power")
    recorded_seconds(cluster, job, "NODE_FAIL" if fails else "COMPLETED")
    return job, wait_for(lambda: spent(budgettop, "chem") - before, "the job's charge")


@recipe("A cloud cluster with a dollar cap")
def test_cloud(reader, cluster, budgettop, steps):
    budgettop.config.unlink()
    with PriceLists() as lists:
        lists.aws = [aws_product("hpc6id.32xlarge", 6.0352, 64)]
        lists.aim(budgettop)
        reader.follow(steps)
    assert cluster.limits("pcdefault") == {"cpu": int(900 / (6.0352 / 64 / 60))}


@recipe("CPUs and GPUs under one budget")
def test_one_budget(reader, cluster, budgettop, steps):
    budgettop.configure("[money]\ntres = cpu\nprice = 0.05")
    cluster.set_limits("bio", "cpu=6000000")
    reader.follow(steps)
    assert "#   price = 0.00001\n" in reader.printed[0]
    designed = [line.split()[-1] for line in conf_lines(reader.printed[0])]
    assert len(designed) == 4 and all(weights in SLURM_CONF_LINES for weights in designed)
    assert cluster.limits("bio") == {"billing": 5000 * MINUTES_PER_DOLLAR}


@recipe("Keeping fair-share decay")
def test_decay(start_cluster, budgettop, steps):
    cluster = start_cluster(f"{SLURM_CONF_LINES}\nPriorityDecayHalfLife=7-0")
    budgettop.use(cluster)
    budgettop.configure(SITE)
    Reader(budgettop, cluster).follow(steps)
    assert cluster.limits("qos:bio-lab") == {"billing": 5000 * MINUTES_PER_DOLLAR}
    assert cluster.dump()["qos:bio-lab"]["Flags"] == "NoDecay"


@recipe("Two grants")
def test_two_grants(reader, budgettop, steps):
    reader.follow(steps)
    budgettop("charge", "chem", "40", "--reason", "storage", "--yes", status=0)
    left = {name: row["left"] for name, row in grants(budgettop, "chem").items()}
    assert left == {"nsf-2231": "19960.00", "doe-0417": "10000.00"}


@recipe("A monthly allowance")
def test_allowance(reader, budgettop, steps):
    reader.follow(steps)
    renews = grants(budgettop, "bio")["base"]["renews_on"][:10]
    plan = budgettop("sync", "--dry-run", "--on", renews, "--json", status=0).json()
    (change,) = plan["changes"]
    assert renews.endswith("-01")
    assert change["new_minutes"] - change["old_minutes"] == 50 * MINUTES_PER_DOLLAR


@recipe("A refund after a node failure")
def test_refund(reader, cluster, budgettop, steps):
    budgettop.configure(DEAR)
    grant(budgettop, "chem")
    job, cost = end_job(cluster, budgettop, "-w hpc2", fails=True)
    reader.follow(steps)
    assert cost > 0 and spent(budgettop, "chem") == 0
    assert grants(budgettop, "chem")["first"]["left"] == "100.00"


@recipe("A job on the wrong account")
def test_recharge(reader, cluster, budgettop, steps):
    budgettop.configure(DEAR)
    grant(budgettop, "chem")
    grant(budgettop, "bio")
    reader.words["4711"], cost = end_job(cluster, budgettop, "-w hpc1")
    reader.follow(steps)
    assert spent(budgettop, "chem") == 0 and abs(spent(budgettop, "bio") - cost) <= Decimal("0.01")


@recipe("A price rise")
def test_price_rise(reader, cluster, budgettop, steps):
    grant(budgettop, "bio", amount="110")
    reader.follow(steps)
    day = moved_to_today("2027-07-01")
    (change,) = budgettop("sync", "--dry-run", "--on", day, "--json", status=0).json()["changes"]
    assert change["old_minutes"] - change["new_minutes"] == 10 * MINUTES_PER_DOLLAR
    assert cluster.limits("bio") == {"billing": change["old_minutes"]}


@recipe("Month end with cost centres")
def test_month_end(reader, cluster, budgettop, steps):
    budgettop.configure(DEAR)
    grant(budgettop, "chem")
    end_job(cluster, budgettop, "-w hpc1")
    budgettop("sync", "--yes", status=0)
    move_to_last_month(budgettop, "chem", cluster)
    budgettop("sync", "--yes", status=0)
    reader.follow(steps)
    assert Decimal(reader.printed[-1].rpartition(",")[2]) > 0
    last = budgettop("statement", "chem", "--month", "Last", "--json", status=0).json()
    assert last["closed"] and last["starts"].startswith(moved_to_today("2026-11-01"))


@recipe("Running free when spent")
def test_free(reader, cluster, budgettop, steps):
    cluster.set_limits("bio", "billing=0")
    held = cluster.sbatch("-A bio -t 60", user="ben")
    reader.follow(steps[:-1])
    reader.user = "ben"
    reader.follow(steps[-1:])
    cluster.wait_for_job(reader.printed[-1].split()[-1], "RUNNING")
    assert budgettop("why", held, "--json", status=0).json()["free_qos"] == "free"


@recipe("Coming from sbank or hand-set limits")
def test_sbank(reader, cluster, budgettop, steps):
    budgettop.config.unlink()
    cluster.sacctmgr("modify account bio set GrpCPUMins=60000")
    reader.follow(steps)
    assert "$50.00" in reader.printed[1]
    assert cluster.limits("bio") == {"cpu": 120000}


@recipe("Backing up and restoring")
def test_backup(reader, cluster, budgettop, steps):
    grant(budgettop, "bio")
    reader.follow(steps[:1])
    grant(budgettop, "bio", "later", "50")
    budgettop.config.unlink()
    budgettop.journal.unlink()
    limits = cluster.limits("bio")
    reader.follow(steps[1:])
    assert list(grants(budgettop, "bio")) == ["first"] and cluster.limits("bio") == limits
    assert budgettop("statement", "bio", "--json", status=0).json()["adjustments"] == "50.00"
    assert budgettop("doctor", status=0).stdout == "No findings.\n"


@recipe("Login nodes")
def test_login_nodes(reader, cluster, budgettop, steps):
    grant(budgettop, "bio")
    reader.follow(steps)
    folder = budgettop.command(user="ben")[-1].rpartition("/")[0]
    env = {"PATH": f"{folder}:/usr/bin:/bin"}

    def shows(script, text):
        """Both give up on a busy machine, so they are tried until they answer."""
        done = budgettop("--norc", "-ic", script, program="/bin/bash", user="ben", env=env)
        return text in done.stdout + done.stderr

    wait_for(lambda: shows(". ./budgettop.sh", "$100.00"), "the message at login")
    wait_for(lambda: shows("sbatch -H -t 60 --wrap true", "At most $0.05"), "the quote")
    edit_slurm_conf(cluster, ["CliFilterPlugins="])


def test_every_recipe_is_tested():
    assert sorted(TESTED) == sorted(RECIPES)
