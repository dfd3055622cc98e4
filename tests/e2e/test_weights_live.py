"""The weights commands, quote and the Weights pane on a real cluster."""

import re

import pytest

from harness import parse_tres, wait_for

SEED = "CPU=1000.0,Mem=182044.0T"


@pytest.fixture(scope="module", autouse=True)
def reserved_memory(cluster):
    conf = cluster.slurm_conf.read_text()
    cluster.slurm_conf.write_text(re.sub(r"RealMemory=\d+", r"\g<0> MemSpecLimit=1024", conf))
    cluster.restart("slurmctld")


@pytest.fixture(autouse=True)
def priced(cluster, budgettop):
    budgettop.configure("[money]\ntres = billing\nprice = 0.00005")
    yield
    cluster.scontrol(f"update PartitionName=thin TRESBillingWeights={SEED}")


def live_weights(cluster, partition="thin"):
    found = re.search(r"TRESBillingWeights=(\S+)", cluster.scontrol(f"show partition {partition}"))
    return found and found[1]


def billed(cluster, *requests):
    jobs = [cluster.sbatch(f"-A pcdefault {options}") for options in requests]
    for job in jobs:
        cluster.wait_for_job(job, "RUNNING")
    listings = [cluster.run("squeue", "-hj", job, "-O", "tres-alloc:200").stdout for job in jobs]
    cluster.cancel_jobs()
    return [parse_tres(listing)["billing"] for listing in listings]


def apply_design(budgettop, partition, *args):
    sheet = budgettop("weights", "design", "-p", partition, "--json", *args, status=0).json()
    budgettop("weights", "set", partition, sheet["designs"][0]["weights"], "--yes", status=0)


def codes(budgettop, partition):
    args = ["weights", "check", "-p", partition, "-P", "-n", "-o", "code"]
    return budgettop(*args, status=0).stdout.split()


@pytest.mark.releases
def test_designed_weights_bill_as_proved(cluster, budgettop):
    assert "memory bills 7999" in budgettop("weights", "check", "-p", "thin", status=0).stdout
    assert billed(cluster, "-p thin --mem 46080") == [7999]
    apply_design(budgettop, "thin", "--per-core", "1000", "--minimum", "1/4")
    apply_design(budgettop, "gpu", "--per-node", "91228")
    on_thin = [f"-p thin {options}" for options in ("--mem 46080", "-n 1", "-n 6")]
    on_gpu = [f"-p gpu {options}" for options in ("-n 6", "--mem 47616", "--gres gpu:1")]
    assert billed(cluster, *on_thin, *on_gpu) == [8000, 4000, 6000, 22807, 22807, 22807]


@pytest.mark.releases
def test_set_and_undo(cluster, budgettop):
    plan = budgettop("weights", "set", "thin", "CPU=2000", "--dry-run", status=0).stdout
    assert re.search(r"CPU +\$0\.05 +\$0\.10\n", plan)
    assert re.search(r"16 CPUs, 90 GB +\$0\.80 +\$1\.60\n", plan)
    assert 'PartitionName=thin TRESBillingWeights="CPU=2000"' in plan
    for words in "reconfigure", "keep their price", "memory is not billed":
        assert words in " ".join(plan.split())
    assert live_weights(cluster) == SEED

    budgettop("weights", "set", "thin", "CPU=2000", "--yes", status=0)
    assert live_weights(cluster) == "CPU=2000"
    assert "differs-from-file" in codes(budgettop, "thin")
    budgettop("undo", "--yes", status=0)
    assert live_weights(cluster) == SEED
    assert "differs-from-file" not in codes(budgettop, "thin")


def test_weights_can_be_given_to_a_partition_and_taken_back(cluster, budgettop):
    budgettop("weights", "set", "compute", "CPU=3", "--yes", status=0)
    assert live_weights(cluster, "compute") == "CPU=3"
    budgettop("undo", "--yes", status=0)
    assert live_weights(cluster, "compute") is None


@pytest.mark.parametrize("item", ["Mem=-1G", "GRES/gpu:h100=5"])
def test_a_bad_string_never_reaches_slurm(cluster, budgettop, item):
    result = budgettop("weights", "set", "thin", f"CPU=1,{item}", "--yes", status=1)
    assert f"bad weight '{item}'" in result.stderr
    assert live_weights(cluster) == SEED
    assert item not in cluster.log("slurmctld")


def test_whole_partitions_bill_what_slurm_says(cluster, budgettop):
    for line in cluster.scontrol("-o show partition").splitlines():
        name, tres = re.search(r"PartitionName=(\S+).* TRES=(\S+)", line).groups()
        result = budgettop("quote", "-p", name, "--alloc", tres, "--json", status=0)
        assert result.json()["quotes"][0]["billing"] == parse_tres(tres).get("billing", 0)


def test_quote_asks_the_budgets(cluster, budgettop):
    def quote(options):
        args = ["quote", "--json", "-p", "thin", "-n", "4", *options.split()]
        return budgettop(*args, user="ana", status=0).json()["quotes"][0]

    assert quote("-A chem -t 15000")["affordable"] == "yes"
    dear = quote("-A chem -t 15001")
    assert (dear["affordable"], dear["limited_by"], dear["max_time_minutes"]) == (
        "no",
        "chem",
        15000,
    )

    assert quote("-A bio -t 1")["obstacle"] == "ana is not in account bio"
    assert quote("-A chem -p paid -t 1")["affordable"] == "no"
    assert quote("-A paid -p paid -t 1")["affordable"] == "yes"

    cluster.sacctmgr("modify qos grant set UsageFactor=2")
    wait_for(lambda: quote("-A chem -q grant")["usage_factor"] == 2, "the new UsageFactor")
    doubled = quote("-A chem -q grant -t 60")
    assert (doubled["billing"], doubled["cost"]) == (4000, "0.40")
    assert (doubled["limited_by"], doubled["max_time_minutes"]) == ("qos:grant", 625)
    assert "nowhere" in budgettop("quote", "-q", "nowhere", status=1).stderr


def retype(screen, text):
    screen.keys("C-u")
    screen.type(text)
    screen.keys("Enter")


def test_the_pane_prices_a_sample_and_sets_weights(cluster, console):
    screen = console()
    screen.wait_for("chem")
    screen.keys("4")
    screen.wait_for(re.compile(r"thin +\$0\.05 +\$0\.008889 +\$0\.80 +\$0\.20 +CPUs"), "sponsored")

    screen.keys("e")
    retype(screen, "--mem lots")
    screen.wait_for("bad --mem 'lots'")
    retype(screen, "-n 1 --mem 45G")
    screen.wait_for(re.compile(r"thin .* \$0\.40 +memory"))

    screen.keys("j")
    screen.wait_for("bills 7,999", "max(1000 x cpu, 177.78 x GB)")
    screen.keys("w")
    retype(screen, "CPU=x")
    screen.wait_for("bad weight 'CPU=x'")
    retype(screen, "CPU=2000,Mem=364089T")
    screen.wait_for(re.compile(r"CPU +\$0\.05 +\$0\.10"))
    assert live_weights(cluster) == SEED
    screen.confirm()
    wait_for(lambda: live_weights(cluster) == "CPU=2000,Mem=364089T", "the new weights")


def test_the_pane_is_read_only_when_asked(cluster, console):
    screen = console("--readonly")
    screen.wait_for("chem")
    screen.keys("4")
    screen.wait_for("Sample job")
    screen.keys("w")
    screen.wait_for(re.compile("read-only", re.IGNORECASE))
    screen.keys("e")
    screen.wait_for("in sbatch's options")
