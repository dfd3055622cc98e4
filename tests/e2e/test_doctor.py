"""Each of doctor's findings is provoked on a real cluster, and a clean one has none."""

import shlex

import pytest

WEIGHTS = 'DefaultTime=60 TRESBillingWeights="CPU=1000,Mem={memory}{more}"'
SLURM_CONF_LINES = f"""
    AccountingStorageEnforce=associations,limits,qos,safe
    PartitionName=compute Nodes=hpc[1-2] Default=YES {WEIGHTS.format(memory="62.5G", more="")}
    PartitionName=thin Nodes=thin1 {WEIGHTS.format(memory="180045T", more="")}
    PartitionName=gpu Nodes=gpu1 {WEIGHTS.format(memory="131423T", more=",GRES/gpu=6000")}
    PartitionName=paid Nodes=hpc[1-2] DefaultTime=60 AllowAccounts=paid TRESBillingWeights="cpu=0"
"""
MONEY = "[money]\ntres = billing\nprice = 0.00005\n"


@pytest.fixture
def clean(cluster, budgettop):
    budgettop.configure(MONEY)
    cluster.run(
        "sacctmgr", "-i", "modify", "qos", "grant", "set", "GrpTRESMins=billing=-1", check=False
    )
    return cluster


def findings(budgettop, status=0, **options):
    document = budgettop("doctor", "--json", status=status, **options).json()
    assert all(item["effect"] and item["mend"] for item in document["findings"])
    return {(item["code"], item["subject"]): item for item in document["findings"]}


def fix(budgettop, finding):
    budgettop(*shlex.split(finding["mend"])[1:], "--yes", status=0)
    assert findings(budgettop) == {}


def test_a_clean_cluster_has_no_findings(clean, budgettop, console):
    assert budgettop("doctor", status=0).stdout == "No findings.\n"
    screen = console()
    screen.wait_for("chem")
    screen.keys("6")
    screen.wait_for("No findings")


def test_a_masked_limit_is_found_and_mended(clean, budgettop, console):
    clean.set_limits("qos:grant", "billing=5000000")
    found = findings(budgettop)
    assert list(found) == [("masked-by-qos", "qos:grant")]
    assert "masks that of chem" in found["masked-by-qos", "qos:grant"]["text"]
    screen = console()
    screen.wait_for("Doctor(1)")
    screen.keys("6")
    screen.wait_for("budgettop clear qos:grant --tres billing")
    fix(budgettop, found["masked-by-qos", "qos:grant"])


def test_children_over_their_parent_and_mixed_rates(clean, budgettop):
    clean.set_limits("science", "billing=1200000")
    found = findings(budgettop)
    assert list(found) == [("children-over-parent", "science")]
    assert "$50.00, more than its own $1.00" in found["children-over-parent", "science"]["text"]
    fix(budgettop, found["children-over-parent", "science"])

    budgettop.configure(MONEY + "[account bio]\nprice = 0.0001\n")
    assert findings(budgettop)["mixed-rates", "bio"]["mend"] == "price = 0.00005"
    clean.set_limits("science", "billing=-1")
    assert findings(budgettop) == {}


def test_a_user_is_shown_what_concerns_their_own_budgets(clean, budgettop):
    budgettop.configure(MONEY + "[qos grant]\ntres = gres/tpu\n")
    clean.set_limits("chem/ana", "billing=70000000")
    try:
        ana, ben, admin = (budgettop("doctor", user=u, status=1) for u in ("ana", "ben", "root"))
        everything = budgettop("doctor", "--all", user="ben", status=1).stdout
        assert findings(budgettop, status=1, user="ben") == findings(budgettop, status=1)
    finally:
        clean.set_limits("chem/ana", "billing=-1")
    assert ana.stdout.startswith("WARNING  chem: ") and "slurm.conf" not in ana.stdout
    assert "\n0 errors, 1 warning.\nFor administrators: 1 error, 0 warnings. " in ana.stdout
    assert ben.stdout == (
        "No findings about your own budgets.\n"
        "For administrators: 1 error, 1 warning. budgettop doctor --all lists them.\n"
    )
    assert everything == admin.stdout and "slurm.conf" in everything


def test_a_price_that_differs_from_the_journal(clean, budgettop):
    budgettop("set", "pcdefault", "100", "--yes", status=0)
    budgettop.configure(MONEY.replace("0.00005", "0.0001"))
    finding = findings(budgettop)["price-changed", "pcdefault"]
    assert "meant $100.00 now reads $200.00" in finding["effect"]
    assert finding["mend"] == "price = 0.00005"


def test_sections_that_match_nothing(clean, budgettop):
    budgettop.configure(MONEY + "[account chme]\nprice = 1\n[qos grant]\ntres = gres/tpu\n")
    assert list(findings(budgettop, status=1)) == [
        ("untracked-tres", "qos:grant"),
        ("missing-holder", "chme"),
    ]


def test_a_journal_that_cannot_be_written(clean, budgettop):
    budgettop("raise", "chem", "1", "--yes", status=0)
    budgettop.journal.chmod(0o644)
    assert list(findings(budgettop, status=1, user="labadmin")) == [("journal", "")]
    assert findings(budgettop, user="ana") == {}


def test_a_source_that_does_not_work(budgettop):
    assert list(findings(budgettop, status=1)) == [("source", "")]


def test_rest_alone_cannot_see_the_policy(clean, budgettop):
    budgettop.use(clean, "rest")
    assert (("policy-unknown", "") in findings(budgettop)) == (clean.release < "26.05")


def test_a_dead_database(clean, budgettop):
    clean.kill("slurmdbd")
    try:
        assert list(findings(budgettop, status=1)) == [("database", "")]
    finally:
        clean.restart("slurmdbd")


def test_a_cluster_that_counts_nothing(start_cluster, budgettop):
    budgettop.use(
        start_cluster("PriorityType=priority/basic\nAccountingStorageEnforce=associations"),
        "libslurm",
    )
    found = findings(budgettop, status=1)
    assert found["priority-basic", ""]["mend"] == "PriorityType=priority/multifactor"
    assert "limits" in found["limits-not-enforced", ""]["mend"]
    assert "not counted" in budgettop("show", "-A", "bio", status=0).stdout
    assert "counts no usage" in budgettop("check", status=3).stdout


def test_decay_resets_and_free_partitions(start_cluster, budgettop):
    conf = """PriorityDecayHalfLife=7-0
        PriorityUsageResetPeriod=MONTHLY
        PartitionName=paid Nodes=hpc[1-2] TRESBillingWeights="cpu=0"
    """
    budgettop.use(start_cluster(conf), "libslurm")
    budgettop.configure("[account chem]\nends = 2099-12-31")
    found = findings(budgettop)
    assert {
        ("not-safe", ""),
        ("decay", ""),
        ("reset-zeroes-grant", "qos:grant"),
        ("reset-within-period", "chem"),
    } <= set(found)
    assert ("free-for-all", "paid") in found


def test_no_time_limit_under_safe(clean, budgettop):
    clean.scontrol("update PartitionName=thin DefaultTime=UNLIMITED")
    assert ("unlimited-time", "thin") in findings(budgettop)
