"""-M, with two real controllers on one slurmdbd: lab, whose slurm.conf is the host's, and east."""

import csv
import io
import json
import re
import shutil
import signal
from decimal import Decimal

import pytest

from harness import PROGRAM, parse_tres, wait_for
from harness.books import BOOKS, bring_forward, move_to_last_month, run_job
from harness.changes import log

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = "MessageTimeout=3"
EAST_CONF_LINES = "PriorityFlags="
# On east a cpu-minute is two cents.
PRICES = f"{BOOKS}[money east]\nprice = 1.20\n"
PROMTOOL = shutil.which("promtool")
NO_SLURM = {"SLURM_CONF": "/nonexistent/slurm.conf"}


@pytest.fixture(scope="module", autouse=True)
def jobs(cluster, east):
    """An account that east alone has, and a job on each that has ended."""
    east.sacctmgr("add account geo cluster=east")
    east.sacctmgr("add user ana account=geo cluster=east")
    return {"lab": run_job(cluster, "chem", script="sleep 1"), "east": run_job(east, "geo")}


@pytest.fixture(autouse=True)
def prices(budgettop, cluster, east):
    budgettop.configure(PRICES)
    yield
    for each in (cluster, east):
        each.cancel_jobs()


def rows_of(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def listing(budgettop, *words, status=0, **options):
    return rows_of(budgettop(*words, "--csv", status=status, **options).stdout)


def add_account(name, *clusters):
    for each in clusters:
        each.sacctmgr(f"add account {name} cluster={each.name}")
        each.sacctmgr(f"add user ana account={name} cluster={each.name}")


@pytest.mark.parametrize("user", ["root", "ana"])
def test_the_figures_of_each_are_those_of_sshare(cluster, east, budgettop, user):
    east.set_limits("geo", "cpu=777,mem=5")
    fields = ["Account", "User", "GrpTRESMins", "GrpTRESRaw"]
    ours = listing(budgettop, "show", "-a", "-M", "all", "-o", ",".join(fields), user=user)

    def figures(account, user, limits, usage):
        used = {tres: minutes for tres, minutes in parse_tres(usage).items() if minutes}
        return (account.strip(), user), (parse_tres(limits), used)

    found = {}
    for name in ("lab", "east"):
        theirs = cluster.run("sshare", "-M", name, "-anP", "-o", ",".join(fields)).stdout
        rows = [line.split("|") for line in theirs.splitlines() if "|" in line]
        mine = [list(row.values())[1:] for row in ours if row["cluster"] == name and row["account"]]
        found[name] = dict(figures(*row) for row in mine)
        assert found[name] == dict(figures(*row) for row in rows)
    assert found["east"]["geo", ""][1]["cpu"] > 0 and ("geo", "") not in found["lab"]
    assert found["lab"]["chem", ""][1]["cpu"] > 0 and not found["east"]["chem", ""][1]


def test_several_are_one_listing_and_one_keeps_its_shape(budgettop):
    both = ("show", "-M", "east,LAB", "-A", "bio")
    table = [line.split() for line in budgettop(*both, status=0).stdout.splitlines()]
    assert [row[:4] for row in table] == [
        ["CLUSTER", "HOLDER", "TRES", "BUDGET"],
        ["east", "bio", "cpu", "$2,000.00"],
        ["lab", "bio", "cpu", "$1,000.00"],
    ]
    placed = budgettop(*both, "-P", "-o", "price,cluster", status=0).stdout
    assert placed == "price|cluster\n1.2|east\n0.6|lab\n"
    assert budgettop(*both, "-nP", "-o", "price", status=0).stdout == "east|1.2\nlab|0.6\n"

    documents = budgettop(*both, "--json", status=0).json()["clusters"]
    for name in ("east", "lab"):
        alone = budgettop("show", "-M", name, "-A", "bio", "--json", status=0).json()
        assert alone == {"version": 1, **documents[name]} and alone["cluster"] == name
    plain = budgettop("show", "-P", status=0).stdout
    assert plain == budgettop("show", "-P", "-M", "lab", status=0).stdout
    assert plain.startswith("holder|")


def test_the_hosts_own_cluster_has_its_prices_without_being_named(east, budgettop):
    on_east = {"SLURM_CONF": east.slurm_conf}
    assert listing(budgettop, "show", "-A", "bio", env=on_east)[0]["budget"] == "2000.00"


@pytest.mark.parametrize("command", ["jobs", "log", "weights", "doctor", "statement root"])
def test_other_listings_have_one_header_too(budgettop, command):
    words = (*command.split(), "-M", "all")
    assert {row["cluster"] for row in listing(budgettop, *words, status=None)} == {"lab", "east"}
    assert list(budgettop(*words, "--json").json()["clusters"]) == ["lab", "east"]


def test_a_quote_has_each_clusters_weights_and_price(budgettop):
    budgettop.configure("[money]\nprice = 0.001\n[money east]\nprice = 0.002")
    script = budgettop.write("job", "#!/bin/sh\n#SBATCH -M west -p thin -n 2 --mem=5760M -t 60")
    rows = listing(budgettop, "quote", script, "-M", "all", "-o", "billing,cost")
    # lab takes the larger of the CPUs' 2000 and the memory's 999, and east adds them.
    assert [list(row.values()) for row in rows] == [
        ["lab", "2000", "2.00"],
        ["east", "2999", "6.00"],
    ]


def test_job_records_and_slurms_log_are_the_named_clusters(cluster, east, budgettop, jobs):
    rows = listing(budgettop, "jobs", "-M", "all", "--state", "COMPLETED", "-A", "chem,geo")
    assert [(r["cluster"], r["account"], r["job"], Decimal(r["cost"])) for r in rows] == [
        ("lab", "chem", jobs["lab"][0], jobs["lab"][1]),
        ("east", "geo", jobs["east"][0], 2 * jobs["east"][1]),
    ]
    east.set_limits("paid", "cpu=4242")
    assert [row["new_minutes"] for row in log(budgettop, "paid", "-M", "east")] == [4242]
    assert log(budgettop, "paid") == []


def test_history_is_the_named_clusters(east, budgettop):
    east.past()
    since = ("report", "--from", east.run("date", "-I", "-d", "5 days ago").stdout.strip())
    until = ("--to", east.run("date", "-I", "-d", "4 days ago").stdout.strip())
    rows = listing(budgettop, *since, *until, "-M", "all", "--by", "user")
    # Two days of two users' jobs of 8 CPU-hours.
    assert [(row["cluster"], row["cost"]) for row in rows] == [("east", "19.20")] * 2


def test_a_name_need_only_be_on_one_of_them(budgettop):
    rows = listing(budgettop, "show", "-M", "all", "-A", "bio,geo", "-o", "holder")
    assert sorted(":".join(row.values()) for row in rows) == ["east:bio", "east:geo", "lab:bio"]
    assert list(budgettop("grant", "geo", "-M", "all", "--json").json()["clusters"]) == ["east"]
    missing = budgettop("show", "-M", "all", "-A", "bio,nope", status=1)
    assert "none of the clusters has 'nope'" in missing.stderr
    for names in ("lab,west", "all,west"):
        unknown = budgettop("show", "-M", names, status=1)
        assert "no cluster 'west'; choose from lab,east" in unknown.stderr and not unknown.stdout


def test_a_raise_leaves_the_other_cluster_alone(cluster, east, budgettop):
    before = cluster.dump(), east.dump()
    done = budgettop("raise", "bio", "10", "-M", "east", "--id", "k", "-y", status=0)
    assert "Raise bio on east" in done.stdout
    raised = {**before[1], "bio": {**before[1]["bio"], "GrpTRESMins": "cpu=100500"}}
    assert (cluster.dump(), east.dump()) == (before[0], raised)

    for several in ("all", "lab,east"):
        refused = budgettop("raise", "bio", "10", "-M", several, "-y", status=2)
        assert "one cluster" in refused.stderr
    budgettop("undo", "-y", status=1)
    assert "made on the cluster east" in budgettop("undo", "1", "-y", status=1).stderr
    assert not any(row["entry"] for row in log(budgettop))
    assert (cluster.dump(), east.dump()) == (before[0], raised)

    budgettop("raise", "bio", "10", "--id", "k", "-y", status=0)
    assert cluster.limits("bio") == {"cpu": 101000}
    budgettop("undo", "-M", "east", "-y", status=0)
    assert cluster.limits("bio") == {"cpu": 101000} and east.dump() == before[1]
    budgettop("undo", "-y", status=0)
    assert cluster.dump() == before[0]


def test_weights_and_resets_go_to_the_named_controller(cluster, east, budgettop):
    def weights(each):
        return "TRESBillingWeights=CPU=7" in each.scontrol("show partition compute")

    add_account("reset", cluster, east)
    for each in (cluster, east):
        run_job(each, "reset", script="sleep 1")
    used = cluster.usage("reset")
    reset = ("rollover", "reset", "5", "--reset-usage", "--confirm", "reset")
    budgettop(*reset, "-M", "east", "-y", status=0)
    assert east.usage("reset")["cpu"] == 0 and cluster.usage("reset") == used

    done = budgettop("weights", "set", "compute", "CPU=7", "-M", "east", "-y", status=0)
    assert "Same as: scontrol -M east update PartitionName=compute" in done.stdout
    assert weights(east) and not weights(cluster)
    budgettop("undo", "-M", "east", "-y", status=0)


def test_a_shared_qos_is_not_lowered_under_another_clusters_job(cluster, east, budgettop, console):
    cluster.sacctmgr("add qos pool GrpTRESMins=cpu=10000")
    cluster.sacctmgr("modify account paid set qos+=pool")
    job = east.sbatch("-A paid --qos pool -n 4 -t 100")
    east.wait_for_job(job, "RUNNING")
    (warning,) = budgettop("lower", "qos:pool", "1", "-y", "--json", status=0).json()["warnings"]
    assert "can be spent once on each" in warning

    refused = budgettop("set", "qos:pool", "1", "-y", status=1)
    assert f"may kill job {job} on east" in refused.stderr and "No running" not in refused.stdout
    screen = console(size=(200, 50))
    screen.wait_for("$99.00")
    screen.keys("/")
    screen.type("pool")
    screen.keys("Enter", "End", "-")
    screen.type("1")
    screen.keys("Enter")
    screen.wait_for("Other clusters use qos:pool too")
    screen.keys("Escape")
    screen.wait_until_gone("Other clusters")
    screen.keys("=")
    screen.type("1")
    screen.keys("Enter")
    screen.wait_for("would be refused", f"This may kill job {job} on east")
    assert "No running" not in screen.screen()
    assert cluster.limits("qos:pool") == {"cpu": 9900}
    budgettop("set", "qos:pool", "1", "-y", "--allow-kill", status=0)
    assert cluster.limits("qos:pool") == {"cpu": 100}


def test_sync_never_writes_a_shared_limit(cluster, east, budgettop):
    cluster.sacctmgr("add qos common GrpTRESMins=cpu=10000")
    cluster.sacctmgr("modify account pcdefault set qos+=common")
    run_job(east, "pcdefault", "--qos common", script="sleep 2")
    budgettop("sync", "-M", "all", "-y", status=0)
    east.sacctmgr("modify qos common where cluster=east set RawUsage=0")
    wait_for(lambda: not east.usage("qos:common")["cpu"], "the counter to be lost")
    restored = budgettop("sync", "--restore", "-M", "east", "-y", status=0).stdout
    assert "qos:common is left alone: other clusters share its limit" in restored
    assert cluster.limits("qos:common") == {"cpu": 10000}


def test_an_address_that_leads_to_another_controller_is_refused(cluster, east, budgettop):
    def register(port):
        cluster.sql(f"update cluster_table set control_port = {port} where name = 'east'")

    register(cluster.port("slurmctld"))
    try:
        assert "that is the slurmctld of lab" in budgettop("show", "-M", "east", status=1).stderr
    finally:
        register(east.port("slurmctld"))


def test_doctor_names_a_shared_qos_and_a_misspelled_cluster(budgettop):
    budgettop.configure(f"{PRICES}[money esat]\nprice = 9")
    rows = listing(budgettop, "doctor", status=None)
    findings = {(row["code"], row["subject"]): row for row in rows}
    assert "once on each" in findings["qos-shared", "qos:grant"]["effect"]
    assert "cluster esat, but there are only lab,east" in findings["missing-cluster", ""]["text"]


def test_the_command_that_why_offers_is_for_the_jobs_cluster(cluster, east, budgettop):
    add_account("held", cluster, east)
    east.set_limits("held", "cpu=0")
    job = east.sbatch("-A held -t 1")
    east.wait_for_job(job, "PENDING", "AssocGrpCPUMinutesLimit")
    said = budgettop("why", job, "-M", "east", status=0).stdout
    (command,) = re.findall(r"budgettop (.*raise .*)", said)
    budgettop(*command.split(), "-y", status=0)
    east.wait_for_job(job, "RUNNING")
    assert cluster.limits("held") == {}


def test_check_and_metrics_are_one_answer(budgettop):
    (line,) = budgettop("check", "-M", "all", "-A", "bio", status=0).stdout.splitlines()
    labels = "'lab:bio'=0.00%;80;100;0; 'east:bio'=0.00%;80;100;0;"
    assert line == f"BUDGETS OK - 2 budgets under 80% | {labels}"
    text = budgettop("metrics", "-M", "all", "-A", "bio", status=0).stdout
    sample = 'budgettop_budget_money{{cluster="{}",holder="bio",tres="cpu",currency="USD"}} {}\n'
    assert sample.format("lab", "1000.00") + sample.format("east", "2000.00") in text


@pytest.mark.skipif(not PROMTOOL, reason="promtool is not installed")
def test_promtool_accepts_the_metrics_of_several(budgettop):
    text = budgettop("metrics", "-M", "all", status=0).stdout
    budgettop("check", "metrics", program=PROMTOOL, stdin=text, status=0)


def test_rest_sections_reach_each_cluster(cluster, east, budgettop):
    def section(name, each):
        token = budgettop.write(f"{name}.token", each.token())
        return f"[rest {name}]\nurl = {each.rest_url}\ntoken_file = {token}\n"

    add_account("remote", cluster, east)
    budgettop.configure(PRICES + section("lab", cluster) + section("east", east))
    before = cluster.dump()
    # Before 24.11, slurmrestd needs libslurm's help to write.
    env = NO_SLURM if cluster.release >= "24.11" else {}
    budgettop("set", "remote", "10", "-M", "east", "-y", env=env, status=0)
    assert east.limits("remote") == {"cpu": 500} and cluster.dump() == before
    for env in (NO_SLURM, {}):
        rows = listing(budgettop, "show", "-M", "all", "-A", "remote", env=env)
        assert {r["cluster"]: r["budget"] for r in rows} == {"lab": "unlimited", "east": "10.00"}
    assert "choose a cluster with -M" in budgettop("show", env=NO_SLURM, status=1).stderr

    # Before 23.11, slurmrestd names its cluster only in jobs.
    cluster.sbatch("-H")
    budgettop.configure(PRICES + section("east", cluster))
    wrong = budgettop("set", "remote", "20", "-M", "east", "-y", env=NO_SLURM, status=1)
    assert "serves the cluster lab, not east" in wrong.stderr
    assert east.limits("remote") == {"cpu": 500} and cluster.dump() == before


def test_sync_notify_and_close_cover_the_clusters_that_have_books(cluster, east, budgettop):
    add_account("booked", cluster, east)
    budgettop.configure(f"{PRICES}[account booked on east]\ncode = E\nemail = pi@example.test")
    assert budgettop("sync", "--json", "-y", status=0).json()["cluster"] == "lab"
    budgettop("grant", "add", "booked", "100", "--name", "nsf", "-y", status=0)
    assert budgettop("sync", "--json", "-y", status=0).json()["cluster"] == "lab"

    budgettop("grant", "add", "booked", "50", "--name", "erc", "-M", "east", "-y", status=0)
    budgettop("charge", "booked", "45", "--reason", "disk", "-M", "east", "-y", status=0)
    grants = listing(budgettop, "grant", "-M", "all")
    assert [(r["cluster"], r["name"], r["left"]) for r in grants] == [
        ("lab", "nsf", "100.00"),
        ("east", "erc", "5.00"),
    ]
    mail = budgettop("notify", "--dry-run", "--json", status=0).json()["clusters"]
    assert (mail["lab"]["due"], mail["east"]["due"]) == (0, 1)
    assert "spent (east)" in json.dumps(mail["east"])

    budgettop("sync", "-y", status=0)
    for each in (cluster, east):
        run_job(each, "booked", script="sleep 1")
    used = {each.name: Decimal(each.usage("booked")["cpu"]) / 100 for each in (cluster, east)}
    budgettop("charge", "booked", "1", "--reason", "disk", "-y", status=0)
    budgettop("charge", "booked", "1", "--reason", "tape", "-M", "east", "-y", status=0)
    month = f"{move_to_last_month(budgettop, 'booked', cluster, east):%Y-%m}"
    assert list(budgettop("sync", "--json", "-y", status=0).json()["clusters"]) == ["lab", "east"]

    out = budgettop.folder / "out"
    with east.paused("slurmctld"):
        assert (
            "no finance file" in budgettop("close", month, "--output", out, "-y", status=1).stderr
        )
    assert [path.name for path in out.iterdir()] == ["lab"]
    assert (
        "\nWrote " + str(out / "finance")
        in budgettop("close", month, "--output", out, "-y", status=0).stdout
    )
    whole = (out / f"finance-{month}.csv").read_text()
    rows = [row for row in rows_of(whole) if row["account"] == "booked"]
    assert [(r["cluster"], r["code"], r["kind"], Decimal(r["amount"])) for r in rows] == [
        ("lab", "", "usage", used["lab"]),
        ("lab", "", "charge", 1),
        ("east", "E", "usage", 2 * used["east"]),
        ("east", "E", "charge", 45),
        ("east", "E", "charge", 1),
    ]
    assert "erc" in (out / "east" / f"statement-{month}-booked.html").read_text()
    assert "nsf" in (out / "lab" / f"statement-{month}-booked.html").read_text()
    budgettop("close", month, "--output", out, "-M", "east", "-y", status=0)
    part = rows_of((out / f"finance-{month}-east.csv").read_text())
    assert part == [row for row in rows_of(whole) if row["cluster"] == "east"]
    assert (out / f"finance-{month}.csv").read_text() == whole


def test_sync_ends_a_grant_on_the_other_cluster(cluster, east, budgettop):
    add_account("ending", cluster, east)
    budgettop("grant", "add", "ending", "50", "--name", "erc", "-M", "east", "-y", status=0)
    budgettop.use(east)
    bring_forward(budgettop, "ending", "erc", "--ends")
    budgettop.use(cluster)
    before = cluster.dump()
    budgettop("sync", "-y", status=0)
    assert east.limits("ending") == {"cpu": 0} and cluster.dump() == before


def test_one_that_is_down_is_reported_and_the_others_still_answer(cluster, east, budgettop):
    both = ("-M", "east,lab", "-A", "bio")
    budgettop("set", "pcdefault", "10", "-y", status=0)
    with east.paused("slurmctld"):
        paused = budgettop("show", *both, "-P", "-o", "holder", status=1)
    assert paused.stdout == "cluster|holder\nlab|bio\n"
    assert "east: slurmctld is not answering" in paused.stderr

    east.kill("slurmctld", signal.SIGTERM)
    try:
        wait_for(lambda: east.sacctmgr("show cluster east format=ControlPort") == "0\n", "its end")
        documents = budgettop("show", *both, "--json", status=1).json()["clusters"]
        assert "is down" in documents["east"]["error"] and documents["lab"]["budgets"]
        (line,) = budgettop("check", *both, status=3).stdout.splitlines()
        assert line.startswith("BUDGETS UNKNOWN - east: ") and "| 'lab:bio'=" in line
        assert "CRITICAL - lab:bio" in budgettop("check", *both, "-c", "0", status=2).stdout
        assert log(budgettop, "-M", "east") == []
        blind = budgettop("lower", "qos:grant", "1min", "--tres", "billing", "-y", status=1)
        assert "may kill jobs on east, which cannot be read" in blind.stderr
        text = budgettop("metrics", *both, status=1).stdout
        assert 'cluster_up{cluster="east"} 0\nbudgettop_cluster_up{cluster="lab"} 1\n' in text
    finally:
        east.restart("slurmctld")

    cluster.kill("slurmdbd")
    try:
        alone = budgettop("show", "-M", "all", "-A", "bio", "-nP", "-o", "holder", status=1)
        assert alone.stdout == "lab|bio\n" and "there may be more clusters" in alone.stderr
    finally:
        cluster.restart("slurmdbd")


def test_one_cluster_is_enough_to_have_an_account_or_a_job(budgettop, cluster, east):
    assert (
        "CLUSTER: east" in budgettop("quote", "-M", "all", "-A", "geo", "-t", "5", status=0).stdout
    )
    budgettop("quote", "-M", "all", "-A", "nowhere", "-t", "5", status=1)
    held = [east.sbatch("-A geo -t 5 --hold") for _ in range(3)]
    while cluster.run("sacct", "-nXj", str(held[-1])).stdout:
        held.append(east.sbatch("-A geo -t 5 --hold"))
    assert "JobHeldUser" in budgettop("why", "-M", "all", held[-1], status=0).stdout
    budgettop("why", "-M", "all", "999999", status=1)


def test_the_command_for_a_reset_of_a_qos_names_its_cluster(budgettop):
    words = ["rollover", "qos:grant", "100h", "--tres", "billing", "--reset-usage", "-M", "east"]
    assert "RawUsage=0 where cluster=east" in budgettop(*words, "--dry-run", status=0).stdout


def test_without_its_module_no_other_cluster_takes_the_local_ones_place(budgettop, east):
    token = budgettop.write("east.token", east.token())
    budgettop.configure(f"{PRICES}[rest east]\nurl = {east.rest_url}\ntoken_file = {token}\n")
    bare = budgettop.folder / "bin" / "budgettop"
    bare.parent.mkdir()
    (bare.parent / "slurm-modules").mkdir()
    shutil.copy(PROGRAM, bare)
    failed = budgettop("show", program=bare, status=1)
    assert "needs the module" in failed.stderr and failed.stdout == ""
    partial = budgettop("show", "-M", "all", "-P", program=bare, status=1)
    assert "needs the module" in partial.stderr and "\neast|geo|" in partial.stdout
