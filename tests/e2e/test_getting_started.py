"""doc/getting-started.md, followed on a cluster with Slurm's defaults; and the way `init` leads."""

import datetime
import re

import pytest

from harness import wait_for
from harness.books import move_to_last_month, recorded_seconds
from harness.manual import Reader, conf_lines, edit_slurm_conf, sections, shows

STOCK = """
    AccountingStorageEnforce=
    PriorityType=
    PriorityFlags=
    PriorityDecayHalfLife=
    PriorityUsageResetPeriod=
    PriorityCalcPeriod=
    DefMemPerCPU=
    PartitionName=thin Nodes=thin1
    PartitionName=gpu Nodes=gpu1
    PartitionName=paid Nodes=hpc[1-2]
"""
PRICES = ["--core-price", "0.05", "--gpu-price", "1.20"]


@pytest.fixture
def stock(start_cluster, budgettop):
    cluster = start_cluster(STOCK)
    cluster.set_limits("chem", "billing=-1,gres/gpu=-1")
    cluster.set_limits("bio", "cpu=-1")
    cluster.sacctmgr("remove qos grant")
    edit_slurm_conf(cluster, ["AccountingStorageTRES="])
    cluster.restart("slurmctld")
    budgettop.use(cluster)
    budgettop.config.unlink()
    return cluster


def init(budgettop, *args, status=0):
    return budgettop("init", *args, "--journal", budgettop.journal, status=status)


def next_command(budgettop, **options):
    return budgettop("doctor", **options).stdout.partition("\nNext, ")[2].partition(":\n    ")[2]


@pytest.mark.releases
def test_the_guide_leads_to_a_held_job_and_a_closed_month(stock, budgettop):
    reader = Reader(budgettop, stock, user="ana")
    install, prices, conf, budget, timer, job, statement, close, _ = sections(
        "getting-started.md"
    ).values()
    assert install == []
    recorded_seconds(stock, stock.sbatch(user="labrest", script="sleep 1"))
    reader.follow(prices)
    edit_slurm_conf(stock, conf_lines(reader.printed[-1]))
    reader.follow(conf + budget)
    assert reader.printed[1] == "labrest\n"
    assert "enable --now budgettop-sync.timer" in next_command(budgettop)
    reader.words = {"why 1": "why 2"}
    renumbered = [re.sub(r"(?m)(^|[Jj]ob )1\b", r"\g<1>2", step.text) for step in job]
    reader.follow(timer + [step._replace(text=text) for step, text in zip(job, renumbered)])

    # In place of the job's five minutes, a dearer job for a few seconds.
    stock.cancel_jobs()
    dearer = stock.sbatch("-A trial -p gpu -n 24 -G 4 -t 1", script="sleep 4")

    stock.wait_for_job(dearer, "COMPLETED")

    def charged():
        figures = budgettop("statement", "trial", "--json", status=0).json()
        return figures["charges"] != "0.00" and figures

    figures = wait_for(charged, "the job's charge")
    for step in statement + close:
        text = step.text.replace("0.02", figures["charges"]).replace("1.98", figures["closing"])
        reader.follow([step._replace(text=text)])
    assert (budgettop.folder / "billing").is_dir()


def test_a_site_that_keeps_decay_is_led_to_nodecay(stock, budgettop):
    budgettop.config.write_text("")
    assert next_command(budgettop) == "budgettop doctor\n"
    budgettop.config.unlink()
    stock.sbatch("-H -t 1", user="labrest")
    assert "gpu needs a price too" in init(budgettop, "--core-price", "0.05", status=2).stderr
    assert "go with --core-price" in init(budgettop, "--price=1", "--gpu-price=2", status=2).stderr
    preview = init(budgettop, *PRICES, "--dry-run")
    assert not budgettop.config.exists()
    printed = init(budgettop, *PRICES).stdout
    assert "jobs and no account: labrest." in " ".join(printed.replace("#", "").split())
    lines = conf_lines(printed)
    assert conf_lines(preview.stderr) == lines
    assert conf_lines(init(budgettop, *PRICES, "--dry-run").stderr) == lines

    weights = [line for line in lines if line.startswith("PartitionName")]
    kept = conf_lines(init(budgettop, *PRICES, "--keep-decay", "--dry-run").stderr)[: -len(weights)]
    assert {line.partition("=")[0] for line in set(lines) - {*kept, *weights}} == {
        "PriorityDecayHalfLife",
        "PriorityUsageResetPeriod",
    }
    edit_slurm_conf(stock, kept)
    stock.restart("slurmctld")
    wait_for(lambda: "[weights-missing]" in budgettop("doctor").stdout, "doctor to miss weights")
    assert "a CPU-hour costs $0.00001" in budgettop("doctor").stdout
    assert next_command(budgettop) == "budgettop doctor\n"

    edit_slurm_conf(stock, weights)
    stock.restart("slurmctld")
    quote = budgettop("quote", "-A", "bio", "-p", "gpu", "-n", "4", "-G", "2", "-t", "60", "--json")
    assert quote.json()["quotes"][0]["cost"] == "2.60"
    assert next_command(budgettop) == "budgettop nodecay ACCOUNT\n"
    assert next_command(budgettop, user="ana") == ""
    assert "QOS too: bio, chem." in budgettop("nodecay", "science", "--dry-run", status=0).stdout
    budgettop("nodecay", "bio", "--yes", status=0)
    assert next_command(budgettop).startswith("budgettop grant add ")
    assert "[decay]" not in budgettop("doctor").stdout
    budgettop("grant", "add", "bio", "1", "--name", "first", "--yes", status=0)
    budgettop("sync", "--yes", status=0)
    assert budgettop("doctor", status=0).stdout == "No findings.\n"
    job = stock.sbatch("-A bio -n 4 -t 10:00:00", user="ben")
    stock.wait_for_job(job, "PENDING", "QOSGrpBillingMinutes")


def test_weights_do_not_trouble_a_site_that_prices_cpus(start_cluster, budgettop):
    safe = "AccountingStorageEnforce=safe\nPriorityDecayHalfLife=0\nPriorityUsageResetPeriod=NONE"
    cluster = start_cluster(f"{STOCK}\n{safe}\nPriorityType=priority/multifactor")
    budgettop.use(cluster)
    budgettop.config.unlink()
    assert "chem has a limit in billing" in init(budgettop, *PRICES, "--dry-run").stderr
    init(budgettop, "--price", "0.05")
    assert "[memory-unbilled]" in budgettop("doctor").stdout
    cluster.set_limits("chem", "billing=-1")
    cluster.sacctmgr("remove qos grant")
    wait_for(lambda: "[memory-unbilled]" not in budgettop("doctor").stdout, "fewer findings")
    assert "[tres-ignores-weights]" in budgettop("doctor").stdout


def test_jobs_from_before_the_weights_are_pointed_out(cluster, budgettop):
    cluster.past()
    month = f"{datetime.date.today() - datetime.timedelta(days=1):%Y-%m}"
    for price, is_odd in (("0.00001", True), ("0.05", False)):
        budgettop.configure(f"[money]\ntres = billing\nprice = {price}")
        trial = ["close", month, "--dry-run", "--so-far"]
        assert budgettop(*trial, "--json", status=0).json()["odd"]["no_weights"] == int(is_odd)
        paper = budgettop("statement", "chem", "--month", month, status=0).stdout
        assert ("cost next to nothing" in paper) == is_odd
    assert "goes with --dry-run" in budgettop("close", month, "--so-far", "-y", status=2).stderr
    assert "not even begun" in budgettop("close", "2099-01", *trial[2:], status=1).stderr
    assert "--readonly forbids" in budgettop(*trial, "-r", "--output", "x", status=1).stderr
    assert not budgettop.journal.exists() and not (budgettop.folder / "x").exists()


def test_doctor_notices_a_timer_that_has_stopped(cluster, budgettop):
    budgettop.configure("[money]\ntres = billing\nprice = 0.05")
    budgettop("sync", "--yes", status=0)
    assert "[sync-stopped]" not in budgettop("doctor").stdout
    move_to_last_month(budgettop, "chem")
    assert "[sync-stopped]" in budgettop("doctor").stdout
    budgettop("sync", "--yes", status=0)
    assert "[sync-stopped]" not in budgettop("doctor").stdout


def test_output_that_differs_from_the_page_is_noticed():
    page = "Statement for trial, December 2026\n...\n  Charges  -$0.02\n"
    printed = "Statement for trial, May 2031\nSummary\n  Charges  -$0.02\n"
    assert shows(page, printed)
    assert not shows(page, printed.replace("0.02", "0.20")) and not shows(page, printed + "More\n")
