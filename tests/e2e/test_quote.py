"""quote with no cluster: from weights and an allocation, or from a slurm.conf."""

import shlex

import pytest

CONF = """
PriorityFlags=MAX_TRES
DefMemPerCPU=1024
NodeName=thin[1-4] CPUs=16 RealMemory=93184 MemSpecLimit=1024 Feature=small
NodeName=fat1 CPUs=32 RealMemory=738304 MemSpecLimit=1024 Feature=large
NodeName=gpu1 CPUs=24 RealMemory=191488 MemSpecLimit=1024 Gres=gpu:titanrtx:4
PartitionName=DEFAULT TRESBillingWeights="CPU=1000,Mem=182045T"
PartitionName=thin Nodes=thin[1-4] Default=YES DefaultTime=30 MaxTime=1-0
PartitionName=mixed Nodes=thin1,fat1
PartitionName=gpu Nodes=gpu1 TRESBillingWeights="CPU=3801,Mem=502246T,GRES/gpu=22807"
PartitionName=DEFAULT DefMemPerNode=5000
PartitionName=kept Nodes=thin1 DefMemPerCPU=7 DenyAccounts=bio AllowQos=paid
"""
SCRIPT = """#!/bin/bash
# A comment
#SBATCH -J "my job" --partition gpu   # -p thin
#SBATCH --gres=gpu:1 -n6 --mail-type END

#SBATCH --time=2:00:00 --mem 8G
##SBATCH --exclusive
srun ./model
"""


@pytest.fixture
def quote(budgettop):
    budgettop.configure(
        "[money]\ntres = billing\nprice = 0.00005\n[account bio]\ntres=cpu\nprice=2"
    )
    path = budgettop.write("slurm.conf", CONF)

    def run(options, status=0, **more):
        args = ["quote", "--slurm-conf", path, *shlex.split(options)]
        return budgettop(*args, status=status, **more)

    return run


def only(result):
    (quote,) = result.json()["quotes"]
    return quote


@pytest.mark.parametrize(
    "allocation, billing", [("cpu=1,mem=2G", 1), ("cpu=1,mem=4G", 2), ("cpu=16,mem=64G", 32)]
)
def test_no_cluster_and_no_configuration(budgettop, allocation, billing):
    args = ["--weights", "CPU=1,Mem=0.5G", "--alloc", allocation, "--max-tres", "--json"]
    made = only(budgettop("quote", *args, status=0))
    assert (made["billing"], made["per_hour"], made["cost"]) == (billing, None, None)


@pytest.mark.parametrize("flag, billing", [("", 27), ("--max-tres", 10), ("--max-tres-gres", 20)])
def test_an_allocation_has_a_node_and_untyped_gpus(budgettop, flag, billing):
    args = ["--weights", "CPU=1,Node=7,GRES/gpu=10", "--alloc", "cpu=10,gres/gpu:a100=1"]
    assert only(budgettop("quote", *args, *flag.split(), "--json"))["billing"] == billing


@pytest.mark.parametrize(
    "allocation, words",
    [("cpu=1,gpu=1", "write GRES/gpu"), ("", "it is empty"), ("cpu=100000", "would overflow")],
)
def test_a_bad_allocation_has_no_price(budgettop, allocation, words):
    result = budgettop("quote", "--weights", "CPU=1e15", "--alloc", allocation, status=1)
    assert words in result.stderr


def test_a_bad_string_names_the_item(budgettop):
    result = budgettop("quote", "--weights", "CPU=1,Mem=-2G", "--alloc", "cpu=1", status=1)
    assert "'Mem=-2G': a weight cannot be negative" in result.stderr


def test_a_script_gives_billing_and_cost(budgettop, quote):
    result = quote(f"--json {budgettop.write('job.sh', SCRIPT)}")
    wanted = {"partition": "gpu", "billing": 22807, "per_hour": "1.14", "cost": "2.28"}
    assert wanted.items() <= only(result).items()
    assert result.stderr == ""


def test_the_command_line_overrides_the_script(quote):
    made = only(quote("--json - --mem-per-cpu 15872 -t 60", stdin=SCRIPT))
    assert (made["billing"], made["decided_by"], made["cost"]) == (45614, "mem", "2.28")


@pytest.mark.parametrize(
    "line, words",
    [
        ("#SBATCH --core-spec=2", "--core-spec=2 can change what the job is given"),
        ("#SBATCH -O -n 8", "--overcommit can change"),
        ("#SBATCH -N 1,4", "--nodes=1,4 can change"),
        ("#SBATCH -m arbitrary", "--distribution=arbitrary can change"),
        ("#SBATCH -M other", "another cluster"),
        ("#SBATCH --ntasks-per-socket 4", "leaves the number of tasks open"),
        ("#SBATCH --gres gpu:1 --gpus-per-node 2", "both give GPUs"),
        ("#SBATCH --cpu-per-task 4", "sbatch has no option --cpu-per-task"),
        ("#SBATCH --gres gpu:1,gpu:2", "--gres names a resource twice"),
        ("#PBS -l nodes=4", "sbatch obeys the #PBS lines"),
        ("#BSUB -n 4", "sbatch obeys the #BSUB lines"),
    ],
)
def test_what_cannot_be_priced_leaves_no_figure(quote, line, words):
    script = f"#!/bin/sh\n#SBATCH -t 5\n{line}\n"
    result = quote("--json -", stdin=script)
    made = only(result)
    assert (made["billing"], made["per_hour"], made["cost"]) == (None, None, None)
    assert words in made["note"] and result.json()["unpriced"] == [made["note"]]
    assert words in quote("-", stdin=script).stdout and "$" not in quote("-", stdin=script).stdout
    assert words in quote("--csv -o cost -", stdin=script).stderr


@pytest.mark.parametrize(
    "options, lowest, billing, highest",
    [
        ("-n 2 --tres-per-task gres/gpu:1", 202, 202, 202),
        ("-n 2 --tres-per-task cpu=4,gres/gpu=2", 408, 408, 408),
        ("-n 2 --gpus-per-socket 1 --sockets-per-node 2", 102, 202, 202),
        ("-n 2 --gpus-per-socket 2 --sockets-per-node 1", 202, 202, 402),
        ("-n 20 --gpus-per-socket 1 --sockets-per-node 1", 220, 220, 220),
    ],
)
def test_gpus_by_the_task_and_the_socket(budgettop, options, lowest, billing, highest):
    conf = """DefMemPerCPU=100
        NodeName=g Sockets=2 CoresPerSocket=16 RealMemory=9000 Gres=gpu:4
        PartitionName=g Nodes=g TRESBillingWeights=CPU=1,GRES/gpu=100"""
    path = budgettop.write("slurm.conf", conf)
    made = only(budgettop("quote", "--json", "--slurm-conf", path, *options.split(), status=0))
    assert (made["lowest_billing"], made["billing"]) == (lowest, billing)
    assert made["highest_billing"] == highest


@pytest.mark.parametrize("cluster_line, own", [("DefMemPerCPU=0", ""), ("", "DefMemPerCPU=0")])
def test_a_default_of_no_memory(budgettop, cluster_line, own):
    conf = f"""{cluster_line}
        NodeName=n CPUs=16 RealMemory=93184
        PartitionName=p Nodes=n TRESBillingWeights=CPU=1000,Mem=182044T {own}"""
    path = budgettop.write("slurm.conf", conf)
    made = only(budgettop("quote", "--json", "--slurm-conf", path, status=0))
    assert (made["allocation"], made["billing"]) == ("cpu=1,node=1", 1000)
    assert bool(made["note"]) == bool(own)


def test_a_line_that_sbatch_skips_is_named(quote):
    result = quote("--json -", stdin="#!/bin/sh\n#SBATCH -n 1\ntrue\n#SBATCH --exclusive\n")
    assert only(result)["billing"] == 1000
    assert "leaves out line 4, as sbatch does" in result.stderr


def test_other_directives_that_sbatch_obeys(quote):
    assert only(quote("--json -", stdin="#!/bin/sh\n#SLURM -n 3\n"))["billing"] == 3000
    for lines in "#PBS -N name\n#SBATCH --container-image=x", "#PBS -l a\n#SBATCH --ignore-pbs":
        assert only(quote("--json -", stdin=f"#!/bin/sh\n{lines}\n"))["billing"] == 1000
    assert "has no #SBATCH line" in quote("-", stdin="#!/bin/sh\nsrun -n 9 x\n").stderr


@pytest.mark.parametrize(
    "script, words",
    [
        ("#!/bin/sh\n#SBATCH --mem=1.5G", "line 2: bad --mem '1.5G'"),
        ("#SBATCH -n 1\n#SBATCH hetjob", "heterogeneous"),
        ("#SBATCH --mem=1G\n#SBATCH --mem-per-cpu=1G", "exclude one another"),
        ("#SBATCH -J 'open", "a quote is not closed"),
        ("", "the script is empty"),
        (SCRIPT.replace("\n", "\r\n"), "DOS line ends"),
        ("#SBATCH -mem=64G", "sbatch refuses '-mem=64G': --mem needs two dashes"),
        ("#SBATCH --time", "--time needs a value"),
        ("#SBATCH -n 1\n" * 30000, "more than 256 KiB of #SBATCH lines"),
    ],
    ids=range(9),
)
def test_a_bad_script_is_refused(quote, script, words):
    assert words in quote("-", stdin=script, status=1, timeout=60, memory_mb=300).stderr


def test_defaults_and_arrays(quote):
    made = only(quote("--json -n 4 --array 1-19:2,40-49%3"))
    assert (made["partition"], made["allocation"]) == ("thin", "cpu=4,mem=4096M,node=1")
    assert (made["time_minutes"], made["jobs"], made["cost"]) == (30, 20, "2.00")
    assert only(quote("--json -p gpu"))["cost"] is None


def test_a_default_for_the_node_hides_one_for_the_cpu(quote):
    assert only(quote("--json -p kept"))["allocation"] == "cpu=1,mem=5000M,node=1"


@pytest.mark.parametrize(
    "options, obstacle, affordable",
    [
        ("-p kept -A bio", "the partition does not admit account bio", "no"),
        ("-p kept -q normal", "the partition does not admit QOS normal", None),
        ("-p kept -A chem -q paid", None, "unknown"),
        ("-t 2-0 -A bio", "the partition's MaxTime is 1-00:00:00", "no"),
    ],
)
def test_a_job_that_would_not_run_is_not_affordable(quote, options, obstacle, affordable):
    made = only(quote(f"--json {options}"))
    assert (made["obstacle"], made["affordable"], made["billing"]) == (obstacle, affordable, 1000)


def test_an_account_is_charged_in_its_own_tres(quote):
    made = only(quote("--json -A bio -n 4 --mem 0 -t 60"))
    assert (made["billing"], made["cost"], made["affordable"]) == (16000, "8.00", "unknown")


def test_placement_is_a_range(quote):
    spread = only(quote("--json -n 3 --mem 45G"))
    assert (spread["billing"], spread["highest_billing"]) == (8000, 24000)
    assert "anything from 8,000 to 24,000" in quote("-n 3 --mem 45G").stdout
    assert only(quote("--json -N 1 -n 3 --mem 45G"))["note"] is None
    mixed = only(quote("--json -p mixed --exclusive"))
    assert (mixed["billing"], mixed["lowest_billing"]) == (32000, 16000)
    assert "more nodes than there are" in only(quote("--json -p mixed -N 2 --mem 200G"))["note"]
    for narrowed in "-C small", "-w thin1", "-x fat1":
        assert only(quote(f"--json -p mixed --exclusive {narrowed}"))["highest_billing"] == 16000


def test_the_dearer_reading_is_quoted_where_slurm_may_give_more(quote):
    ranged = only(quote("--json -N 1-3"))
    assert (ranged["billing"], ranged["lowest_billing"]) == (3000, 1000)
    uneven = only(quote("--json -n 7 --ntasks-per-node 6"))
    assert uneven["billing"] == 12000 and "releases of Slurm differ" in uneven["note"]


def test_partitions_that_cannot_run_the_job(quote):
    thin, gpu = quote("--json -p thin,gpu -G 2").json()["quotes"]
    assert (thin["billing"], thin["note"]) == (None, "its nodes have no gres/gpu")
    assert gpu["billing"] == 45614
    assert "it needs 5 nodes, and there are 4" in quote("-N 5", status=1).stderr
    assert "there are: thin, mixed, gpu" in quote("-p nowhere", status=1).stderr
    assert "bad --ntasks '0'" in quote("-n 0", status=2).stderr
