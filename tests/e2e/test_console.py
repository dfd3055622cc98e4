"""The console on a real cluster."""

import re
from pathlib import Path

import pytest
from harness import descendants, wait_for
from harness.processes import is_alive

SLURM_CONF_LINES = "MessageTimeout=2"

CLOUD_PRICE = "[money]\ntres = cpu\nprice = 6.0352 / 64\nsafety = 0.9"
CENT_A_MINUTE = "[money]\ntres = cpu\nprice = 0.6"


def open_on(console, holder, *args, **options):
    screen = console(*args, **options)
    screen.wait_for("ACCOUNT")
    screen.type(f"/{holder}\n")
    screen.wait_for(f"─ {holder} ─")
    return screen


@pytest.mark.releases
def test_raise_set_and_undo_by_key(cluster, budgettop, console):
    budgettop.configure(CLOUD_PRICE)
    cluster.set_limits("pcdefault", "cpu=572640")
    screen = open_on(console, "pcdefault")
    screen.wait_for(
        re.compile(r"lab  Slurm \d\d\.\d\d  root \(admin\)  at the limit: jobs are killed .* ago"),
        "Budget $1,000.00  Spent $0.00  Left $900.00  Reserve $100.00",
        "$0.0943 per cpu-hour",
    )

    screen.type("+250\n")
    screen.wait_for("572,640", "715,800", "sacctmgr modify account")
    screen.keys("Escape")
    screen.wait_for("Cancelled")
    assert cluster.limits("pcdefault") == {"cpu": 572640}

    screen.type("+250\n")
    screen.confirm()
    screen.wait_for("Done", "Budget $1,250.00", "+$250.00")
    assert cluster.limits("pcdefault") == {"cpu": 715800}

    screen.type("u")
    screen.confirm()
    screen.wait_for("Done", "Budget $1,000.00")
    assert cluster.limits("pcdefault") == {"cpu": 572640}


def test_undo_reads_the_journal_in_the_background(cluster, budgettop, console):
    budgettop.configure(CENT_A_MINUTE)
    cluster.set_limits("paid", "cpu=10000")
    screen = open_on(console, "paid")
    screen.type("u")
    screen.wait_for("Cannot undo: there is nothing to undo")
    for _ in range(2):
        budgettop("raise", "paid", "10", "--yes", status=0)
    screen.type("r")
    screen.wait_for("Budget $120.00")

    # Text that ends in the key is caught although its plan comes later.
    screen.type("@@u")
    screen.wait_for("That looked like pasted text")
    for entry, budget in ((2, "$110.00"), (1, "$100.00")):
        screen.type("u")
        screen.wait_for(f"Takes back entry {entry}")
        screen.confirm()
        screen.wait_for("Done", f"Budget {budget}")
    cluster.set_limits("paid", "cpu=-1")


def test_a_colleagues_change_appears_and_is_not_overwritten(cluster, budgettop, console):
    budgettop.configure(CENT_A_MINUTE)
    screen = open_on(console, "paid")
    cluster.set_limits("paid", "cpu=4200")
    screen.wait_for("Budget $42.00")
    screen.type("=50\n")
    screen.wait_for("AFTER")
    cluster.set_limits("paid", "cpu=4300")
    screen.type("y")
    screen.wait_for("Nothing was changed")
    assert cluster.limits("paid") == {"cpu": 4300}


def test_usage_appears_then_a_held_job_starts_after_a_raise(cluster, budgettop, console):
    budgettop.configure(CENT_A_MINUTE)
    screen = open_on(console, "bio")
    screen.wait_for("GrpTRESRaw of GrpTRESMins cpu 0 of 100,000")
    cluster.sbatch("-A bio -n 60 -t 5", user="ben", script="sleep 4")
    screen.wait_for(re.compile(r"GrpTRESMins cpu [1-9]"), "Jobs 0 running")
    raw = cluster.run("sshare", "-nP", "-A", "bio", "-o", "GrpTRESRaw").stdout
    used = re.search(r"cpu=(\d+)", raw)[1]
    screen.wait_for(f"GrpTRESRaw of GrpTRESMins cpu {used} of 100,000")

    screen.type("=1min\n")
    screen.confirm()
    screen.wait_for("Done", "Budget $0.01")
    job = cluster.sbatch("-A bio -n 1 -t 5", user="ben")
    cluster.wait_for_job(job, "PENDING", "AssocGrpCPUMinutesLimit")
    screen.wait_for("1 held")
    screen.type("+100\n")
    screen.confirm()
    cluster.wait_for_job(job, "RUNNING")
    screen.wait_for("Jobs 1 running", "Burn now $0.60/h")
    cluster.cancel_jobs()


@pytest.mark.parametrize("args, user", [(["-r"], None), ([], "ana")])
def test_no_key_writes_in_read_only_mode(cluster, budgettop, console, args, user):
    budgettop.configure(CENT_A_MINUTE)
    before = cluster.dump(), cluster.scontrol("show partition")
    screen = console(*args, user=user)
    assert "Raise" not in screen.wait_for("read-only", "ACCOUNT")
    # q quits; P leaves the cluster for a sandbox; R records; Ctrl-G does nothing.
    characters = [chr(code) for code in range(32, 127) if chr(code) not in "qPR"]
    for pane in "123456c":
        screen.type("".join(f"1{pane}{key}7\ny\x07" for key in characters))
        for number in range(1, 10):
            screen.tmux("send-keys", "Enter", "1", pane, f"F{number}", "7", "Enter", "y")
        screen.keys("Escape")
    screen.keys("Escape", "Escape", "1", "+")
    screen.wait_for("Read-only", timeout=120)
    assert (cluster.dump(), cluster.scontrol("show partition")) == before
    assert not budgettop.journal.exists()


def test_stale_data_keeps_its_age_and_recovers(cluster, budgettop, console):
    screen = open_on(console, "chem")
    with cluster.paused("slurmctld"):
        screen.wait_for(re.compile(r"STALE \d+ s"), "slurmctld", "billing 0 of 60,000,000")
        screen.type("?")
        screen.wait_for("Keys in Budgets")
    screen.wait_for(lambda shown: "STALE" not in shown, " ago")


def test_the_worker_ends_with_a_lost_terminal(cluster, budgettop, console):
    screen = open_on(console, "chem")
    family = [screen.pid, *descendants(screen.pid)]
    assert len(family) > 1
    screen.hang_up()
    wait_for(lambda: not any(map(is_alive, family)), "the console and its worker to end")


@pytest.mark.releases
def test_a_student_opens_on_her_default_account_and_has_all_her_jobs(cluster, budgettop, console):
    budgettop.configure(CENT_A_MINUTE)
    jobs = [cluster.sbatch(f"-A {name} -t 10", user="ana") for name in ("chem", "pcdefault")]
    cluster.sbatch("-A pcdefault -t 10 --hold", user="ana")
    other = cluster.sbatch("-A chem -t 10", user="pi_chem")
    screen = console(user="ana")
    shown = screen.wait_for("── chem ──", "Your jobs 2 running, 1 waiting")
    assert shown.index("paid") < shown.index("chem"), "her default account is not her first"
    screen.type("3")
    assert f" {other}  " not in screen.wait_for(
        "Your jobs  2 running", *(f" {job}  " for job in jobs)
    )
    screen.type("6")
    screen.wait_for(lambda shown: "LEVEL" in shown or "Nothing about your accounts" in shown)
    assert "AccountingStorageEnforce" not in screen.screen()
    cluster.cancel_jobs()


def test_a_pi_lands_on_her_own_account(start_cluster, budgettop, console):
    private = start_cluster("PrivateData=usage")
    budgettop.use(private, "libslurm")
    budgettop.configure("[money]\ntres = billing\nprice = 0.001")
    screen = console(user="pi_chem")
    shown = screen.wait_for("read-only", "Your accounts", "▾ chem", "pi_chem", "hidden")
    assert "coordinator of chem" in shown and "bio" not in shown
    assert "$0.00" not in next(line for line in shown.splitlines() if "▾ chem" in line)

    private.sacctmgr("add coordinator account=chem names=pi_chem")
    screen = console(user="pi_chem")
    shown = screen.wait_for("▾ chem", re.compile(r"ana +no limit +\$0.00"))
    assert "read-only" not in shown
    screen.type("/ana\n")
    screen.wait_for("─ chem/ana ─", "+ Raise")
    screen.type("/science\n")
    screen.wait_for("─ science ─", lambda shown: "+ Raise" not in shown)


def test_the_boxes_follow_a_cluster_that_holds_jobs_and_then_stops_counting(
    start_cluster, budgettop, console
):
    safe = start_cluster("AccountingStorageEnforce=safe")
    budgettop.use(safe, "libslurm")
    budgettop.configure(CENT_A_MINUTE)
    safe.set_limits("science", "cpu=1000")
    job = safe.sbatch("-A bio -n 2 -t 3000", user="ben")
    safe.wait_for_job(job, "PENDING", "AssocGrpCPUMinutesLimit")
    screen = console("-A", "science,qos:grant", size=(160, 40))
    screen.wait_for("qos:grant", re.compile(r"│ science +1 job held"))

    screen.type("6")
    assert "error" not in screen.wait_for("A job starts only if", "LEVEL")
    conf = Path(safe.slurm_conf)
    conf.write_text(re.sub(r"(?m)^AccountingStorageEnforce=.*$", "", conf.read_text()))
    safe.restart("slurmctld")
    screen.wait_for("nothing is counted", re.compile(r"error +cluster"))
