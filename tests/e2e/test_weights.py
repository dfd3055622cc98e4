"""weights, weights check and weights design on a slurm.conf, with no cluster."""

import re

import pytest

POLICY = """
DefMemPerCPU=1000
PriorityFlags=MAX_TRES
AccountingStorageTRES=gres/gpu,gres/gpu:titanrtx
"""
NODES = """
NodeName=DEFAULT MemSpecLimit=1024
NodeName=thin[1-4] CPUs=16 RealMemory=93184
NodeName=fat1 CPUs=32 RealMemory=738304
NodeName=gpu1 CPUs=24 RealMemory=191488 Gres=gpu:titanrtx:4
"""
THIN = "CPU=1000,Mem=182045T"
GPU = "CPU=3801.17,Mem=502245T,GRES/gpu=22807"
SITE = f"""{POLICY}{NODES}
PartitionName=thin Nodes=thin[1-4] TRESBillingWeights="{THIN}"
PartitionName=gpu Nodes=gpu1 TRESBillingWeights="{GPU}"
PartitionName=paid Nodes=fat1 AllowAccounts=paid TRESBillingWeights="cpu=0"
"""


@pytest.fixture
def weights(budgettop):
    def run(conf, *args, status=0, **options):
        path = budgettop.write("slurm.conf", conf)
        return budgettop("weights", *args, "--slurm-conf", path, status=status, **options)

    return run


def partition(weights, nodes="thin[1-4]", policy=POLICY, more=""):
    return f'{policy}{NODES}PartitionName=p Nodes={nodes} TRESBillingWeights="{weights}" {more}\n'


def test_weights_are_shown_as_prices(budgettop, weights):
    budgettop.configure("[money]\ntres = billing\nprice = 0.00005")
    thin, gpu, paid = weights(SITE, "--json").json()["partitions"]
    assert (thin["cpu_hour"], thin["gb_hour"], thin["node_hour"]) == ("0.05", "0.008889", "0.80")
    assert (thin["nodes"], thin["memory_mb"], thin["even_gb_per_cpu"]) == (4, 92160, 5.625)
    assert (thin["gpu_hour"], gpu["gpu_hour"], gpu["node_billing"]) == (None, "1.14", 91228)
    assert paid["kind"] == "sponsored"
    text = weights(SITE).stdout
    assert "at $0.00005 per billing-hour" in text
    assert "billing = max(1000 x cpu, 177.78 x GB)" in text
    assert "........|#######  memory decides above 5.6 GB a CPU" in text


def test_without_a_price_there_is_no_money(weights):
    thin = weights(SITE, "--json").json()["partitions"][0]
    assert (thin["cpu_hour"], thin["cpu_billing"]) == (None, 1000)
    assert "$" not in weights(SITE).stdout


def test_a_clean_site_has_no_findings(weights):
    assert weights(SITE, "check", "--strict").stdout == "No findings in 3 partitions.\n"


NO_FLAGS = POLICY.replace("MAX_TRES", "")
FINDINGS = [
    ("bad-weight", partition("CPU=1,Mem=lots"), "'Mem=lots'"),
    ("bad-weight", partition(f"{THIN},CPU=1000"), "given twice"),
    ("tres-untracked", partition(f"{THIN},License/x=1"), "lacks license/x"),
    ("free-for-all", partition("cpu=0"), "open to everyone"),
    ("truncates-to-zero", partition("CPU=0.5,Mem=91.03T"), "comes to 0.5"),
    ("truncation-loss", partition("CPU=1.5,Mem=273.1T"), "truncates to 1"),
    ("cpus-unbilled", partition("Mem=182045T"), "CPUs are not billed"),
    ("memory-unbilled", partition("CPU=1000"), "(45 GB) bills 1,000 of the node's 16,000"),
    (
        "memory-unallocated",
        partition(THIN, policy=POLICY + "SelectTypeParameters=CR_Core\n"),
        "does not allocate memory",
    ),
    ("no-default-memory", partition(THIN, policy="PriorityFlags=MAX_TRES"), "job bills 16,000"),
    ("share-short", partition("CPU=1000.0,Mem=182044.0T"), "memory bills 7999"),
    ("node-uneven", partition("CPU=1000,Mem=100G"), "pay 56% of the node"),
    ("terms-added", partition(THIN, policy=NO_FLAGS), "a whole node bills 32000"),
    ("gpu-unbilled", partition("CPU=3801.17,Mem=502245T", "gpu1"), "are not billed"),
    (
        "gpu-billed-twice",
        partition(f"{GPU},GRES/gpu:titanrtx=22807", "gpu1", POLICY.replace("_TRES", "_TRES_GRES")),
        "each bills 45614",
    ),
    ("mixed-nodes", partition(THIN, "thin1,fat1"), "32 CPUs, 720 GB bills 128,000"),
    (
        "scales-differ",
        SITE + "PartitionName=p Nodes=thin1 OverSubscribe=EXCLUSIVE",
        "bills 1 here",
    ),
    (
        "priority-weights-only",
        "PriorityWeightTRES=CPU=1\nNodeName=a CPUs=4\nPartitionName=p Nodes=a",
        "only orders the queue",
    ),
]


@pytest.mark.parametrize("code, conf, words", FINDINGS, ids=[case[0] for case in FINDINGS])
def test_each_finding_and_its_mend(weights, code, conf, words):
    findings = weights(conf, "check", "--json").json()["findings"]
    if code == "scales-differ":
        findings = findings[:1]
    (finding,) = findings
    assert finding["code"] == code
    assert words in f"{finding['text']} {finding['effect']}"
    if fixed := re.search('TRESBillingWeights="[^"]*"', finding["mend"]):
        after = weights(f"{conf.rstrip()} {fixed[0]}", "check", "-P", "-n", "-o", "code").stdout
        assert code not in after.split()


def test_mends_keep_what_is_right(weights):
    def fix(weighted):
        return weights(partition(weighted), "check", "-P", "-n", "-o", "mend").stdout.strip()

    assert fix("CPU=1000,Mem=184000T").endswith(f'"{THIN}"')
    tracking = "AccountingStorageTRES=gres/gpu,gres/gpu:titanrtx,license/x"
    assert fix(f"{THIN},License/x=1") == tracking


def test_memory_that_slurm_does_not_allocate_has_no_price(weights):
    conf = partition("CPU=1,Mem=1G", policy="SelectTypeParameters=CR_CPU\n")
    (row,) = weights(conf, "--json").json()["partitions"]
    assert (row["gb_billing"], row["node_billing"]) == (0, 16)
    assert "\nSelectTypeParameters=CR_CPU_Memory" in weights(conf, "design").stdout


def test_a_finding_is_a_line_with_the_partition_first(weights):
    line, fix = weights(partition("CPU=1000"), "check", "--strict", status=1).stdout.splitlines()
    assert line.startswith("p: warning: memory is not billed;")
    assert fix == f'    fix: PartitionName=p TRESBillingWeights="{THIN}"'


@pytest.mark.parametrize("kept", ["AllowAccounts=a", "AllowQos=q", "DenyAccounts=a", "DenyQos=q"])
def test_a_restricted_free_partition_is_sponsored(weights, kept):
    conf = partition("cpu=0", more=kept)
    assert weights(conf, "check", "--json").json()["findings"] == []
    assert "sponsored" in weights(conf).stdout


def designs(weights, conf, *args):
    return {d["partition"]: d for d in weights(conf, "design", "--json", *args).json()["designs"]}


def test_node_share(weights):
    made = designs(weights, SITE, "--per-core", "1000", "--per-node", "gpu=91228")
    assert {name: design["weights"] for name, design in made.items()} == {"thin": THIN, "gpu": GPU}
    quarter = made["gpu"]["proof"][1]
    assert (quarter["by_cpus"], quarter["by_memory"], quarter["by_gpus"]) == (22807,) * 3


def test_the_printed_design_is_slurm_conf(weights):
    printed = weights(partition("", policy=""), "design", "--minimum", "25%").stdout
    assert [line for line in printed.splitlines() if line and not line.startswith("#")] == [
        "PriorityFlags=MAX_TRES",
        f'PartitionName=p TRESBillingWeights="{THIN},Node=4000" DefMemPerCPU=5760',
    ]
    assert "The sum has no minimum charge" in printed
    assert re.search(r"1/2 node +8 +8,000 +45 GB +8,000 +8,000", printed)


def test_the_sum_has_no_minimum(weights):
    conf = partition("", policy="")
    refused = weights(conf, "design", "--keep-formula", "--minimum", "1/4", status=1)
    assert "the sum formula has no minimum charge" in refused.stderr
    assert designs(weights, conf, "--keep-formula")["p"]["proof"][3]["billing"] == 16000


def test_cpu_equivalents(weights):
    args = ["--per-core", "1", "--per-core", "gpu=2", "--gb-per-cpu", "2", "--cpus-per-gpu", "8"]
    made = designs(weights, SITE, *args)
    assert made["thin"]["weights"] == "CPU=1,Mem=0.5G"
    assert made["gpu"]["weights"] == "CPU=2,Mem=1G,GRES/gpu=16"


def test_dominant_share(budgettop, weights):
    conf = """
        NodeName=a[1-2] CPUs=20 RealMemory=153600
        NodeName=b CPUs=60 RealMemory=102400
        PartitionName=p Nodes=ALL
    """
    design = designs(weights, conf, "--model", "dominant-share")["p"]
    for allocation, share in ("cpu=10,mem=20G", 0.1), ("cpu=1,mem=20G", 0.05):
        args = ["--weights", design["weights"], "--alloc", allocation, "--max-tres"]
        (quote,) = budgettop("quote", "--json", *args, status=0).json()["quotes"]
        assert quote["billing"] / design["partition_billing"] == share


def test_mixed_nodes_show_both_bases(weights):
    conf = partition("", "thin[1-2],fat1")
    design = designs(weights, conf)["p"]
    assert design["weights"] == THIN
    assert designs(weights, conf, "--mixed", "total")["p"]["weights"] == "CPU=1000,Mem=72817.8T"
    assert design["other_basis_weights"] == "CPU=1000,Mem=72817.8T"
    assert re.search(r"32 CPUs, 720 GB +128,000 +51,200", weights(conf, "design").stdout)


def test_shapes_that_differ_only_in_gpu_type_are_told_apart(weights):
    conf = "NodeName=a Gres=gpu:a100:4\nNodeName=v Gres=gpu:v100:4\nPartitionName=p Nodes=ALL"
    for command in [], ["check"], ["design"]:
        assert re.search(r"(?s)4 GPUs \(a\).*4 GPUs \(v\)", weights(conf, *command).stdout)


def test_a_design_too_coarse_for_small_jobs_says_so(weights):
    assert "comes to 0.625, which Slurm" in weights(SITE, "design", "--per-node", "10").stdout
    assert "truncates" not in weights(SITE, "design").stdout


def test_money_prices_share_one_unit(weights):
    args = ["design", "--core-price", "0.05", "--node-price", "gpu=4.5614"]
    sheet = weights(SITE, *args, "--json").json()
    assert sheet["price"] == "0.00001"
    assert [design["proof"][3]["billing"] for design in sheet["designs"]] == [80000, 456140]
    assert "price = 0.00005" in weights(SITE, *args, "--price", "0.00005").stdout


@pytest.mark.parametrize(
    "args, words",
    [
        ("--minimum 2", "a part of a node"),
        ("--per-core 0", "a number above 0"),
        ("--model cheap", "node-share, cpu-equivalents, dominant-share"),
        ("--per-core 1 --node-price 1", "not both"),
        ("--gpu-price 2", "a rate card needs --core-price"),
        ("--core-price 1 --gb-price 1 --model node-share", "are for --model rate-card"),
    ],
)
def test_wrong_design_flags(weights, args, words):
    assert words in weights(SITE, "design", *args.split(), status=2).stderr


def test_a_slurm_conf_as_sites_write_it(budgettop, weights):
    budgettop.write(
        "nodes-site.conf",
        "\ufeffnodename=default sockets=2 corespersocket=4 threadspercore=2\r\n"
        "NodeName=r[1-2]n[01-03] RealMemory=64000 \\\r\n   Features=old,ib # racks\r\n"
        "NodeName=DEFAULT RealMemory=128000 CoreSpecCount=1\r\n"
        "NodeName=big Gres=gpu:a100:2(S:0,1),gpu:1g.5gb:3,nic:no_consume:1\r\n",
    )
    conf = """
        ClusterName = site
        PARTITIONNAME=DEFAULT TRESBillingWeights="CPU=2"
        PartitionName=old Nodes=racks
        PartitionName=all Nodes=r1n01,r1n0[1-2],big TRESBillingWeights=""
        PartitionName=empty Nodes=""
        NodeSet=racks Feature=old
        INCLUDE nodes-%c.conf
    """
    listed = weights(conf, "-P", "-n", "-o", "partition,nodes,cpus,memory_mb,gpus,weights").stdout
    assert listed.splitlines() == [
        "old|6|16|64000|0|CPU=2",
        "all|2|16|64000|0|",
        "all|1|14|128000|5|",
        "empty|0||||CPU=2",
    ]


@pytest.mark.parametrize(
    "line",
    [
        'AuthInfo="ttl=600","cred_expire=300"',
        'SchedulerParameters="defer",bf_continue MailProg="/bin/my mail"',
        'DebugFlags+=Backfill JobCompParams=a="b",c',
        "MailProg=/bin/a\\#b Prolog=c\\\\# ends in one backslash",
    ],
)
def test_values_as_slurm_reads_them(weights, line):
    conf = f'{line}\nNodeName=a CPUs=8 Features="x",y\nPartitionName=p Nodes=a\n'
    assert weights(conf, "-P", "-n", "-o", "partition,cpus").stdout == "p|8\n"


BAD_FILES = [
    ("NodeName=a\nPartitionName=p Nodes=b", "slurm.conf:2: no NodeName or NodeSet line defines b"),
    ("NodeName=DEFAULT RealMemory=64G\nNodeName=a", "slurm.conf:1: RealMemory=64G is not a whole"),
    ("PartitionName=p\nPartitionName=p", "slurm.conf:2: partition p is defined twice"),
    ('PartitionName=p TRESBillingWeights="cpu=1', "a quote is not closed"),
    ("PartitionName=p MaxTime=long", "MaxTime=long is not a time"),
    ("\n\nPartitionName=p stray", "slurm.conf:3: expected Key=Value at 'stray'"),
    ("PartitionName=p Nodes=a\u00a0Default=YES", "slurm.conf:1: a no-break space"),
    ('PartitionName="p Nodes=a"', "cannot be the name of a partition"),
    ("NodeName= CPUs=4", "'CPUs=4' cannot be the name of a node"),
    ("PartitionName=p\n  State=UP TRESBillingWeights=CPU=2", "2: TRESBillingWeights belongs on a"),
    ("NodeName=a\nRealMemory=9\nPartitionName=p", "2: RealMemory belongs on a NodeName line"),
    ("PartitionName=p TRESBillingWeight=CPU=2", "it is spelled TRESBillingWeights"),
    ("NodeName=a Gres=" + "gpu," * 2000, "can each have 4096 bytes"),
    ("ClusterName=x", "has no PartitionName line"),
    ("Include missing.conf", "missing.conf: No such file"),
    ("Include slurm.conf", "does a file include itself?"),
    ("NodeName=n[1-999999999]", "more than 250000"),
    ("NodeName=" + "[1-9]" * 300, "longer than 255 bytes"),
    ("#" * (17 << 20), "slurm.conf"),
    (
        "NodeName=n[1-99999]\n"
        + "".join(f"PartitionName={'p' * 200}{i} Nodes=ALL\n" for i in range(99)),
        "too many partitions of too many nodes",
    ),
]


@pytest.mark.parametrize("conf, words", BAD_FILES, ids=range(len(BAD_FILES)))
def test_a_bad_or_huge_slurm_conf_is_refused(weights, conf, words):
    assert words in weights(conf, status=1, timeout=60, memory_mb=700).stderr
