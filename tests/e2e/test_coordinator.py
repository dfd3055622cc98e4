"""A coordinator divides a budget without the site's journal, and PIs read the reasons."""

import json
import pwd
import re
import shutil
import signal
import socket
import subprocess

import pytest

from harness import tool, wait_for
from harness.books import BOOKS, add_account, budget, today
from harness.changes import changes_only, log, records

pytestmark = pytest.mark.releases

PI = "pi_chem"
FIRST_OWN = 1000001


def make_coordinator(cluster, account):
    cluster.sacctmgr(f"add coordinator account={account} names={PI}")


@pytest.fixture
def lab(cluster, budgettop, request):
    """A new account with $100 that pi_chem coordinates, and a journal that only root can use."""
    name = f"lab{request.node.function.__code__.co_firstlineno}"
    add_account(cluster, name, users=["ana,ben,pi_bio"])
    make_coordinator(cluster, name)
    budgettop.configure(BOOKS)
    budgettop("set", name, "100", "-y", "--reason", "the first award", status=0)
    return name


def needs_slurmrestd(cluster):
    if cluster.release < "24.11":
        pytest.skip("run on the releases whose slurmrestd has every figure")


def own_journal(budgettop):
    return budgettop.home(PI) / ".local/state/budgettop/journal.jsonl"


def rows_of(budgettop, holder, *keys, **options):
    return [tuple(row[key] for key in keys) for row in log(budgettop, holder, **options)]


def test_a_coordinator_keeps_a_journal_of_her_own(cluster, budgettop, lab):
    ana = f"{lab}/ana"
    command = ["set", ana, "25%", "-y", "--reason", "thesis", "--id", "k"]
    with changes_only(cluster, {(ana, "cpu"): 2500}):
        said = budgettop(*command, user=PI, status=0).stdout
    assert f"{lab} has $75.00 not yet given out" in said and "your own journal" in said
    assert f"as entry {FIRST_OWN}" in budgettop(*command, user=PI, status=0).stdout
    assert own_journal(budgettop).stat().st_mode & 0o777 == 0o600
    assert own_journal(budgettop).parent.stat().st_mode & 0o777 == 0o700
    assert len(records(budgettop)) == 2
    assert budget(budgettop, lab, user=PI)["not_given_out"] == "75.00"
    assert re.search(r"NOT GIVEN OUT\n.*\$75.00\n", budgettop("show", "-a", "-A", lab).stdout)

    keys = ("entry", "user", "action", "reason", "slurm_log")
    assert rows_of(budgettop, ana, *keys) == [(None, PI, "slurm", None, "confirmed")]
    assert rows_of(budgettop, lab, *keys, user=PI) == [
        (None, "root", "slurm", None, "confirmed"),
        (FIRST_OWN, PI, "set", "thesis", "confirmed"),
    ]
    budgettop.journal.chmod(0o644)
    assert rows_of(budgettop, lab, "entry", "journal", user=PI) == [(1, "site"), (FIRST_OWN, "own")]
    assert "site's journal" in budgettop("undo", "1", "-y", user=PI, status=1).stderr
    with changes_only(cluster, {(ana, "cpu"): None}):
        budgettop("undo", "1,2", "-y", user=PI, status=2)
        budgettop("undo", f"{FIRST_OWN:,}", "-y", user=PI, status=0)
    assert "nothing to undo" in budgettop("undo", "-y", user=PI, status=1).stderr
    findings = budgettop("doctor", "--json", user=PI).json()["findings"]
    assert "journal" not in [finding["code"] for finding in findings]

    shutil.chown(budgettop.journal, group=PI)
    budgettop.journal.chmod(0o660)
    assert budgettop("set", ana, "5", "-y", "--json", user=PI, status=0).json()["entry"] == 2


def test_her_journal_is_nobody_elses(cluster, budgettop, lab):
    command = ["set", f"{lab}/ana", "5", "-y"]
    theirs = budgettop.write("state/budgettop/journal.jsonl", "")
    theirs.chmod(0o666)
    with changes_only(cluster, {}):
        for state in (theirs.parent.parent, budgettop.home("ana")):
            refused = budgettop(*command, user=PI, env={"XDG_STATE_HOME": state}, status=1)
            assert "set XDG_STATE_HOME to a folder of yours" in refused.stderr
        as_under_sudo = {"XDG_STATE_HOME": None, "HOME": budgettop.folder}
        homeless = budgettop(*command, user=PI, env=as_under_sudo, status=1)
        assert f"{pwd.getpwnam(PI).pw_dir}/.local/state" in homeless.stderr
    budgettop(*command, user=PI, env={"XDG_STATE_HOME": None}, status=0)
    assert own_journal(budgettop).exists() and theirs.read_text() == ""


def test_she_has_it_through_slurmrestd_too(cluster, budgettop, lab):
    needs_slurmrestd(cluster)
    budgettop.use(cluster, "rest")
    with changes_only(cluster, {(f"{lab}/ana", "cpu"): 1000}):
        done = budgettop("set", f"{lab}/ana", "10%", "-y", "--json", user=PI, status=0)
    assert done.json()["entry"] == FIRST_OWN
    assert rows_of(budgettop, lab, "entry", user=PI) == [(FIRST_OWN,)]


def test_her_interrupted_write_is_resolved(cluster, budgettop, lab):
    killed = ["2", "all", "set", f"{lab}/ana", "5", "-y"]
    budgettop(*killed, user=PI, program=tool("interrupted"), status=-signal.SIGKILL)
    assert rows_of(budgettop, f"{lab}/ana", "outcome", user=PI) == [("failed",)]
    assert json.loads(own_journal(budgettop).read_text().splitlines()[-1])["settled"]


def test_the_money_stays_in_the_sites_books(cluster, budgettop, lab):
    ana = f"{lab}/ana"
    budgettop("grant", "add", ana, "40", "--name", "pilot", "-y", status=0)
    with changes_only(cluster, {}):
        for words in (["grant", "add", f"{lab}/ben", "5", "--name", "x"], ["freeze", ana]):
            assert "site's journal" in budgettop(*words, "-y", user=PI, status=1).stderr
    said = budgettop("set", ana, "30", "-y", user=PI, status=0).stdout
    assert "next sync books the difference" in said
    assert "postings" not in own_journal(budgettop).read_text()
    assert budget(budgettop, ana, user=PI)["budget"] == "30.00"

    budgettop("sync", "-y", status=0)
    lines = budgettop("statement", ana, "--month", today()[:7], "--json").json()["lines"]
    adjustments = [line for line in lines if line["kind"] == "adjustment"]
    assert [(line["amount"], PI in line["text"]) for line in adjustments] == [("-10.00", True)]
    assert cluster.limits(ana) == {"cpu": 3000}
    undone = budgettop("undo", "-y", user=PI)
    if cluster.release < "24.05":
        assert cluster.limits(ana) == {"cpu": 4000}, undone.stderr
    else:
        assert f"may not raise {ana}" in undone.stderr


def open_on(console, holder, **options):
    screen = console(**options)
    screen.wait_for("ACCOUNT")
    select(screen, holder)
    return screen


def select(screen, holder):
    screen.type(f"/{holder}\n")
    screen.wait_for(f"─ {holder} ─")


def wait_for_refusal(screen, words):
    """Fails if the plan is offered first."""
    shown = screen.wait_for(re.compile("y Apply|would be refused"))
    assert "y Apply" not in shown and words in " ".join(shown.replace("│", " ").split())
    screen.keys("Enter")
    screen.wait_until_gone("would be refused")


def test_she_splits_the_rest_in_the_console(cluster, budgettop, console, lab):
    budgettop("set", f"{lab}/pi_bio", "20", "-y", status=0)
    screen = open_on(console, f"{lab}/ana", user=PI)
    screen.type("F")
    wait_for_refusal(screen, "site's journal")
    screen.type(" ")
    select(screen, f"{lab}/ben")
    screen.type(" %")
    screen.wait_for(f"{lab} has $80.00 not yet given out", "Enter alone splits $80.00")
    with changes_only(cluster, {}):
        screen.keys("Enter")
        screen.wait_for("y Apply", "$0.00 not yet given out", "your own journal")
    with changes_only(cluster, {(f"{lab}/ana", "cpu"): 4000, (f"{lab}/ben", "cpu"): 4000}):
        screen.type("y")
        screen.wait_for("Done")
    screen.type("5")
    screen.wait_for(str(FIRST_OWN))
    screen.type(f"1/{lab}/ben\n+")
    screen.wait_for("Raise by" if cluster.release < "24.05" else "may not raise")


def test_what_would_be_refused_is_not_offered(cluster, budgettop, console, lab):
    screen = open_on(console, lab, user="labadmin")
    screen.type("+5\n")
    wait_for_refusal(screen, "you cannot write the journal")

    edited = budgettop.journal.read_text().replace('"user":"root"', '"user":"ben"')
    budgettop.journal.write_text(edited)
    screen = open_on(console, lab)
    screen.type("u")
    wait_for_refusal(screen, "Slurm's log has it made by root")
    transactions = cluster.sql("select count(*) from txn_table")
    screen.type("+5\n")
    screen.wait_for("y Apply")
    assert cluster.sql("select count(*) from txn_table") == transactions
    assert len(records(budgettop)) == 2 and cluster.limits(lab) == {"cpu": 10000}


def test_a_token_that_has_expired_is_not_offered_a_plan(cluster, budgettop, console, lab):
    needs_slurmrestd(cluster)
    budgettop.use(cluster, "rest")
    short_lived = {"SLURM_JWT": cluster.token("root", 12)}
    screen = open_on(console, lab, env=short_lived)
    wait_for(lambda: budgettop("show", env=short_lived).returncode, "the token to expire")
    screen.type("+5\n")
    wait_for_refusal(screen, "token")


def test_slurm_is_asked_whether_coordinators_may(start_cluster, cluster, budgettop, console):
    if cluster.release < "24.05":
        pytest.skip("DisableCoordDBD came with Slurm 24.05")
    strict = start_cluster(dbd_conf="DisableCoordDBD=yes")
    make_coordinator(strict, "chem")
    budgettop.use(strict)
    budgettop.configure(BOOKS)
    screen = open_on(console, "chem/ana", user=PI)
    screen.type("=5\n")
    wait_for_refusal(screen, "DisableCoordDBD")


def open_reasons(budgettop, word):
    budgettop.configure(f"{BOOKS}[journal]\npath = {budgettop.journal}\nopen_reasons = {word}\n")


def test_reasons_are_shown_to_whom_they_concern_while_they_are_open(
    cluster, budgettop, console, lab
):
    def reasons(user):
        return [row["reason"] for row in log(budgettop, user=user) if row["reason"]]

    def on_statement(user):
        lines = budgettop("statement", lab, "--month", today()[:7], "--json", user=user)
        return [line["reason"] for line in lines.json()["lines"] if line["reason"]]

    index = budgettop.journal.with_suffix(".jsonl.index")
    assert reasons("ana") == [] and b"first award" not in index.read_bytes()
    open_reasons(budgettop, "yes")
    grant = ["grant", "add", lab, "9", "--name", "nsf", "--email", "pi@example.org", "--id", "key7"]
    budgettop(*grant, "-y", "--reason", "a second award " * 100, status=0)
    budgettop("set", f"{lab}/ben", "5", "-y", "--reason", "for ben", status=0)
    budgettop("set", "paid/ana", "5", "-y", "--reason", "for ana", status=0)
    awards = ["the first award", "a second award " * 100]
    assert reasons("ana") == [*awards, "for ana"]
    assert reasons("ben") == reasons(PI) == [*awards, "for ben"]
    assert on_statement("ana") == awards[1:]
    cluster.sacctmgr("add user labrest account=paid")
    assert reasons("labrest") == on_statement("labrest") == []
    screen = console(user="ben", size=(160, 40))
    screen.wait_for("ACCOUNT")
    screen.type("5")
    assert "for ana" not in screen.wait_for("for ben")
    assert not re.search(b"example.org|key7", index.read_bytes())

    open_reasons(budgettop, "no")
    assert reasons("ana") == on_statement("ana") == []
    budgettop("sync", "-y", status=0)
    assert not re.search(b"first award|second award|for ben", index.read_bytes())


def test_private_data_keeps_reasons_and_books_closed(start_cluster, budgettop):
    private = start_cluster("PrivateData=usage")
    make_coordinator(private, "chem")
    budgettop.use(private)
    open_reasons(budgettop, "yes")
    budgettop("set", "chem", "100", "-y", "--reason", "the award", status=0)
    assert b"the award" not in budgettop.journal.with_suffix(".jsonl.index").read_bytes()
    assert not any(row["reason"] for row in log(budgettop, user=PI))

    budgettop("sync", "-y", status=0)
    said = budgettop("set", "chem/ana", "10%", "-y", user=PI, status=0).stdout
    assert "cannot read the site's books" in said and private.limits("chem/ana") == {"cpu": 1000}


def test_her_entries_go_to_syslog(budgettop, lab):
    """The command gets a /dev of its own, whose log is this test's socket."""
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode != 0:
        pytest.skip("no mount namespace can be made here")
    folder = budgettop.folder / "dev"
    folder.mkdir()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as syslog:
        syslog.bind(str(budgettop.folder / "log"))
        (budgettop.folder / "log").chmod(0o666)
        script = """mount -t tmpfs tmpfs dev; cp -a /dev/null /dev/urandom dev
            ln -s "$PWD/log" dev; mount --bind dev /dev; exec "$@" """
        command = budgettop.command("set", f"{lab}/ana", "5", "-y", "--reason", "thesis", user=PI)
        subprocess.run(
            ["unshare", "--mount", "sh", "-ec", script, "sh", *command],
            env=budgettop.environment(None, PI),
            cwd=budgettop.folder,
            check=True,
        )
        intent, outcome = (syslog.recv(65536, socket.MSG_DONTWAIT).decode() for _ in range(2))
    assert f'"entry":{FIRST_OWN}' in intent and f'"user":"{PI}"' in intent and "thesis" in intent
    assert '"outcome":"applied"' in outcome


def test_an_open_plan_is_withdrawn_when_she_is_no_longer_a_coordinator(
    start_cluster, budgettop, console
):
    private = start_cluster("PrivateData=usage")
    budgettop.use(private, "libslurm")
    budgettop.configure(BOOKS)
    make_coordinator(private, "bio")
    private.sacctmgr(f"add user {PI} account=bio")
    budgettop("nodecay", "bio", "-y", status=0)
    said = budgettop("set", "bio/ben", "25%", "--dry-run", user=PI, status=0).stdout
    assert "$250.00" in said, "a quarter of the budget that its QOS keeps"

    screen = console(user=PI)
    screen.wait_for("ben")
    screen.type("/ben\n=5\n")
    screen.wait_for("y Apply")
    private.sacctmgr(f"remove coordinator account=bio names={PI}")
    assert "y Apply" not in screen.wait_for("this would be refused")
