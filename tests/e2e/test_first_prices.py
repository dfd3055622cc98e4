"""From a site's prices to weights that doctor accepts, on a slurm.conf with no cluster."""

import random
import re

import pytest

from cluster import settings
from harness.manual import with_lines

NODES = """
NodeName=c[1-4] CPUs=32 RealMemory=131072
NodeName=a1 CPUs=48 RealMemory=512000 Gres=gpu:a100:4
NodeName=v1 CPUs=48 RealMemory=512000 Gres=gpu:v100:4
"""
SITE = f"{NODES}PartitionName=cpu Nodes=c[1-4] Default=YES\nPartitionName=gpu Nodes=a1,v1\n"
CARD = ["--core-price", "0.03", "--gb-price", "0.004", "--gpu-price", "1.20"]


@pytest.fixture
def run(budgettop):
    def on_conf(conf, *args, status=0):
        return budgettop(*args, "--slurm-conf", budgettop.write("slurm.conf", conf), status=status)

    return on_conf


def follow_design(budgettop, run, conf, *args):
    printed = run(conf, "weights", "design", *args).stdout
    if price := re.search(r"#   price = (.*)", printed):
        budgettop.configure(f"[money]\ntres = billing\nprice = {price[1]}")
    return with_lines(conf, printed.splitlines()), printed


def problems(run, conf):
    findings = run(conf, "weights", "check", "--json").json()["findings"]
    return [finding for finding in findings if finding["severity"] != "note"]


def cost(run, conf, options):
    return run(conf, "quote", "--json", "-t", "600", *options.split()).json()["quotes"][0]["cost"]


@pytest.mark.parametrize("flags, total", [("", "53.76"), ("PriorityFlags=MAX_TRES", "48.00")])
def test_a_rate_card_is_what_jobs_pay(budgettop, run, flags, total):
    conf, _ = follow_design(budgettop, run, SITE + flags, *CARD)
    row = run(conf, "weights", "-p", "gpu", "--json").json()["partitions"][0]
    assert (row["cpu_hour"], row["gb_hour"], row["gpu_hour"]) == ("0.03", "0.004", "1.20")
    assert cost(run, conf, "-p gpu -N 1 -n 16 --mem 24G -G 4") == total


def test_each_type_of_gpu_can_have_its_price(budgettop, run):
    card = ["--core-price", "0.03", "--gpu-price", "1", "--gpu-price", "A100=2.5"]
    conf, printed = follow_design(budgettop, run, SITE, *card)
    assert "AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:v100" in printed
    assert [cost(run, conf, f"-p gpu -G {gpu}:1") for gpu in ("a100", "v100")] == ["25.30", "10.30"]
    printed = run(SITE, "weights", "design", "--core-price", "1", "--gpu-price", "a100=2").stdout
    assert "gpu is left as it is: some of its GPUs have no --gpu-price" in printed
    refused = run(SITE, "weights", "design", *card, "--gpu-price", "h100=4", status=1)
    assert "no partition or type of GPU 'h100'" in refused.stderr


DESIGNS = [
    "",
    "--keep-formula",
    "--minimum 1/4",
    "--model dominant-share",
    "--gb-per-cpu 2 --cpus-per-gpu 40",
    "--core-price 0.005 --node-price gpu=98.32",
    "--core-price 0.01 --gpu-price 12",
    "--core-price 0.01 --gb-price 0.002 --gpu-price 0",
    "--core-price 0.01 --gb-price 0.002 --node-price gpu=9",
    " ".join(CARD),
]


@pytest.mark.parametrize("args", DESIGNS)
def test_the_check_accepts_every_design(budgettop, run, args):
    for policy in "", "PriorityFlags=MAX_TRES", "SelectTypeParameters=CR_Core":
        conf, printed = follow_design(budgettop, run, SITE + policy, *args.split())
        assert not problems(run, conf), printed
        assert "will still warn" not in printed


def test_a_design_says_what_doctor_will_not_accept(budgettop, run):
    conf, printed = follow_design(budgettop, run, SITE, "-p", "gpu")
    assert {problem["partition"] for problem in problems(run, conf)} == {"cpu"}
    assert "will still warn:\n#   cpu: its scale is not that of gpu" in printed


def test_a_job_with_the_designed_default_memory_pays_for_its_cores(budgettop, run):
    for args in [], ["--gb-per-cpu", "2"]:
        conf, _ = follow_design(budgettop, run, SITE, *args)
        assert run(conf, "quote", "--json").json()["quotes"][0]["billing"] == 1000


def test_memory_is_not_allocated_on_nodes_that_have_none(run):
    conf = f"SelectTypeParameters=CR_Core\n{SITE}NodeName=old CPUs=8\nPartitionName=old Nodes=old\n"
    printed = run(conf, "weights", "design").stdout
    assert "CR_Core_Memory" not in printed and "Node old has no RealMemory" in printed
    conf = with_lines(conf, printed.splitlines())
    assert {problem["mend"].split("=")[0] for problem in problems(run, conf)} == {"NodeName"}


@pytest.mark.parametrize("tres", ["billing", "cpu"])
def test_the_price_changes_with_the_scale(budgettop, run, tres):
    budgettop.configure(f"[money]\ntres = {tres}\nprice = 0.60")
    sheet = run(SITE, "weights", "design", "--json").json()
    assert (sheet["price"], sheet["price_must_change"]) == ("0.0006", True)
    conf, printed = follow_design(budgettop, run, SITE)
    assert re.search(r"1 core .* \$0\.60\n", printed) and "$600" not in printed
    assert f"The price must change with the weights: it is now $0.60 per {tres}-hour" in printed
    assert cost(run, conf, "-n 1") == "6.00"
    assert not run(conf, "weights", "design", "--json").json()["price_must_change"]


def test_a_type_of_gpu_may_have_the_name_of_a_partition(budgettop, run):
    site = SITE + "PartitionName=a100 Nodes=a1\n"
    card = ["--core-price", "0.03", "--gpu-price", "1", "--gpu-price", "a100=2.5"]
    conf, _ = follow_design(budgettop, run, site, *card)
    assert [cost(run, conf, f"-p {name} -G a100:1") for name in ("gpu", "a100")] == ["25.30"] * 2


def test_accounts_with_their_own_price_change_it_too(budgettop, run):
    own = "[account chem]\nprice = 1.20\n[account bio]\ntres = cpu\nprice = 9"
    budgettop.configure(f"[money]\ntres = billing\nprice = 0.60\n{own}")
    printed = run(SITE, "weights", "design").stdout
    assert "#   [account chem]\n#   tres = billing\n#   price = 0.0012\n" in printed
    assert "bio" not in printed


def test_a_partition_that_is_left_keeps_its_price(budgettop, run):
    budgettop.configure("[money]\ntres = billing\nprice = 0.001")
    for args in ["-p", "cpu"], ["--gb-price", "0.004"]:
        sheet = run(SITE, "weights", "design", "--json", "--core-price", "0.03", *args).json()
        assert (sheet["price"], sheet["price_must_change"]) == ("0.001", False)
    assert "it applies to gpu too" in run(SITE, "weights", "design", "-p", "cpu").stdout


def test_a_default_of_a_whole_nodes_memory(run):
    conf = f"PriorityFlags=MAX_TRES\nDefMemPerNode=131072\n{NODES}PartitionName=p Nodes=c1 "
    conf += "TRESBillingWeights=CPU=1000,Mem=250G"
    (problem,) = problems(run, conf)
    assert (problem["code"], problem["mend"][-17:]) == ("no-default-memory", "DefMemPerCPU=4096")
    fixed = with_lines(conf, [problem["mend"]])
    assert run(fixed, "quote", "--json").json()["quotes"][0]["billing"] == 1000


def test_one_partition_on_another_scale_shows_its_new_price(budgettop, run):
    budgettop.configure("[money]\ntres = billing\nprice = 0.60")
    printed = run(SITE, "weights", "design", "-p", "gpu").stdout
    assert "A CPU-hour here goes from $0.60 to $600.00" in printed


def random_weights(rng):
    items = [f"CPU={rng.choice([0.5, 1, 1.5, 1000])}", f"Mem={rng.choice(['0.25G', '100G', '90'])}"]
    items += [f"GRES/gpu{kind}={rng.choice([8, 9000])}" for kind in ("", ":a100", ":v100")]
    return ",".join(rng.sample(items, rng.randrange(4)))


def test_a_partition_gets_one_line_that_mends_all_its_findings(run):
    rng = random.Random(13)
    joined = 0
    for _ in range(40):
        conf = f"""{rng.choice(["", "PriorityFlags=MAX_TRES"])}
            AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:v100{NODES}
            PartitionName=p Nodes={rng.choice(["c1", "a1", "a1,v1"])}"""
        conf = settings.merge(conf + f' TRESBillingWeights="{random_weights(rng)}"')
        fixes = [problem["mend"] for problem in problems(run, conf)]
        assert len(set(fixes)) <= 1, conf
        joined += len(fixes) > 1
        fixes += ["PriorityFlags=MAX_TRES"] if "MAX_TRES" in "".join(fixes) else []
        assert not problems(run, with_lines(conf, fixes)), (conf, fixes)
    assert joined >= 15


def test_all_partitions_get_the_same_line_for_what_slurm_must_track(run):
    conf = f"""{NODES}
        PartitionName=a Nodes=a1 TRESBillingWeights=CPU=1,GRES/gpu:a100=9
        PartitionName=v Nodes=v1 TRESBillingWeights=CPU=1,GRES/gpu:v100=9"""
    fixes = [found["mend"] for found in problems(run, conf) if found["code"] == "tres-untracked"]
    assert fixes == ["AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:v100"] * 2


def test_memory_without_its_suffix_is_a_warning(run):
    conf = f"PriorityFlags=MAX_TRES\nDefMemPerCPU=1\n{NODES}PartitionName=p Nodes=c1 "
    (problem,) = problems(run, conf + "TRESBillingWeights=CPU=1000,Mem=250")
    assert (problem["code"], problem["mend"][-19:]) == ("node-uneven", '"CPU=1000,Mem=250G"')


def test_weights_says_when_budgets_ignore_it(budgettop, run):
    budgettop.configure("[money]\ntres = cpu\nprice = 0.05")
    conf = SITE + "PartitionName=paid Nodes=c1 AllowAccounts=a TRESBillingWeights=CPU=0"
    printed = " ".join(run(conf, "weights").stdout.split())
    assert "kept in cpu, which ignores the cluster's GPUs and billing weights" in printed
    assert "the free partition paid is charged" in printed
    assert "budgettop weights design --core-price 0.05 --gpu-price PRICE" in printed
    assert "The cost counts cpu alone" in run(conf, "quote", "-p", "gpu", "-G", "4").stdout

    designed = with_lines(SITE, run(SITE, "weights", "design").stdout.splitlines())
    assert "tres = billing (and price = 0.00005)" in run(designed, "weights").stdout
    plain = "NodeName=n CPUs=4\nPartitionName=p Nodes=n"
    assert run(plain, "weights", "--json").json()["ignored_by_budgets"] is False


def test_the_demo_says_that_it_ignores_a_configuration(budgettop):
    result = budgettop("--demo", "--config", budgettop.config, "weights", status=0)
    assert result.stderr == "budgettop: --demo has its own prices, and ignores --config\n"
