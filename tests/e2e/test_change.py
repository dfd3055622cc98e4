"""set, raise, lower, clear, move, undo, apply, rollover and log, against a real cluster."""

import concurrent.futures
import csv
import fcntl
import io
import json
import os
import pty
import re
import shutil
import time

import pytest

from harness import wait_for
from harness.changes import CENTS, changes_only, log, records

PARALLELCLUSTER = "[money]\ncurrency = USD\ntres = cpu\nprice = 6.0352 / 64\nsafety = 0.9\n"


@pytest.fixture(scope="module", autouse=True)
def more_holders(cluster):
    cluster.sacctmgr("add user ana account=chem partition=gpu")
    cluster.sacctmgr("add account organic parent=chem")
    cluster.sacctmgr("modify account pcdefault set GrpTRESMins=mem=777 MaxJobs=9 GrpTRES=cpu=64")


@pytest.fixture(autouse=True)
def prices(budgettop):
    budgettop.configure(CENTS)


def on_a_terminal(budgettop, answer, *args, meanwhile=None):
    """Run a command that asks, and answer it. Returns its status and all that it printed."""
    ours, theirs = pty.openpty()
    process = budgettop.start(*args, stdin=theirs)
    os.close(theirs)
    question = ""
    while not question.endswith(("[y/N] ", "cancel: ")):
        letter = process.stderr.read(1)
        assert letter, f"it ended without asking: {question}"
        question += letter
    if meanwhile:
        meanwhile()
    os.write(ours, f"{answer}\n".encode())
    status = process.wait(120)
    os.close(ours)
    return status, process.stdout.read() + question + process.stderr.read()


def verdicts(budgettop):
    return [row["slurm_log"] for row in log(budgettop) if row["entry"]]


@pytest.mark.releases
def test_money_becomes_the_exact_minutes(cluster, budgettop):
    budgettop.configure(PARALLELCLUSTER)
    with changes_only(cluster, {("pcdefault", "cpu"): 28}):
        budgettop("set", "pcdefault", "0.05", "--yes", status=0)
    with changes_only(cluster, {("pcdefault", "cpu"): 572640}):
        done = budgettop("set", "pcdefault", "1000", "--yes", status=0)
    assert re.search(r"Budget +\$0.05 +\$1,000.00\n +GrpTRESMins cpu +28 +572,640", done.stdout)
    assert "sacctmgr modify account name=pcdefault set GrpTRESMins=cpu=572640" in done.stdout
    with changes_only(cluster, {("pcdefault", "cpu"): 715800}):
        budgettop("raise", "pcdefault", "250", "--yes", status=0)
    with changes_only(cluster, {("pcdefault", "cpu"): 572640}):
        budgettop("lower", "pcdefault", "250", "--yes", status=0)
    with changes_only(cluster, {("pcdefault", "cpu"): None}):
        budgettop("clear", "pcdefault", "--yes", status=0)
    with changes_only(cluster, {("pcdefault", "cpu"): 572640}):
        budgettop("undo", "--yes", status=0)


@pytest.mark.releases
@pytest.mark.parametrize("holder", ["chem", "chem/ana", "chem/ana/gpu", "qos:grant"])
def test_each_kind_of_holder_changes_alone_as_its_sacctmgr_command_does(cluster, budgettop, holder):
    with changes_only(cluster, {(holder, "cpu"): 1200}):
        done = budgettop("set", holder, "12", "--yes", "--json", status=0).json()
    with changes_only(cluster, {(holder, "cpu"): None}):
        budgettop("clear", holder, "--yes", status=0)
    command = done["changes"][0]["command"].replace("sacctmgr", "sacctmgr -i", 1)
    with changes_only(cluster, {(holder, "cpu"): 1200}):
        cluster.run("sh", "-c", command)
    cluster.set_limits(holder, "cpu=-1")


@pytest.fixture
def odd_names(cluster):
    """Accounts with names that sacctmgr or a CSV reader could misread, and two users' rows."""
    names = [
        "set",
        "where",
        "withassoc",
        "user=ben",
        "#hash",
        "-x",
        "+x",
        "a/b",
        "a b",
        "=x",
        "n[1",
    ]
    listed = f"name={','.join(names)}"
    cluster.run("sacctmgr", "-i", "add", "account", listed)
    cluster.sacctmgr("add user ben account=set,a/b")
    cluster.sacctmgr("add qos name=set")
    yield [*names, "set/ben", "a/b/ben", "qos:set"]
    cluster.run("sacctmgr", "-i", "delete", "account", listed)
    cluster.sacctmgr("delete qos name=set")


@pytest.mark.releases
def test_odd_names_in_commands_and_exports(cluster, budgettop, odd_names):
    holders = odd_names
    wanted = {holder: 100 + number for number, holder in enumerate(holders)}
    rows = "".join(f'"{holder}",{minutes}\n' for holder, minutes in wanted.items())
    plan = budgettop("apply", "-", "--dry-run", "--json", stdin=f"holder,limit_minutes\n{rows}")
    commands = {change["holder"]: change["command"] for change in plan.json()["changes"]}
    unsayable = [holder for holder in holders if commands[holder] is None]
    assert unsayable == ["=x", "n[1"]
    empty, before = budgettop("show", "-a", "--csv", status=0).stdout, cluster.dump()
    for holder in holders:
        minutes = wanted[holder]
        if holder in unsayable:
            done = budgettop("set", holder, f"{minutes}min", "--yes", status=0)
            assert "sacctmgr" not in done.stdout
        else:
            cluster.run("sh", "-c", commands[holder].replace("sacctmgr", "sacctmgr -i", 1))
        before[holder]["GrpTRESMins"] = f"cpu={minutes}"
    assert cluster.dump() == before

    full = budgettop("show", "-a", "--csv", status=0).stdout
    with changes_only(cluster, {(holder, "cpu"): None for holder in holders}):
        budgettop("apply", "-", "--yes", stdin=empty, status=0)
    with changes_only(cluster, {(holder, "cpu"): wanted[holder] for holder in holders}):
        budgettop("apply", "-", "--yes", stdin=full, status=0)


def test_bad_input_names_its_cause_and_changes_nothing(cluster, budgettop):
    cases = [
        ("set bio 000", "unquoted currency sign"),
        ("set bio abc", "not a number"),
        ("set bio 1e6", "exponent"),
        ("set bio -100", "negative"),
        ("set bio 1,00", "thousands"),
        ("set bio 99999999999999999999", "too large"),
        ("set nobody 5", "nobody"),
        ("set bio 10%", "percentage"),
        ("set bio 5h --tres gres/fpga", "does not track"),
        ("raise paid 5", "no cpu limit"),
        ("lower bio 99999999", "more than its whole budget"),
        ("raise bio 5 --readonly", "read-only"),
    ]
    with changes_only(cluster, {}):
        for command, cause in cases:
            assert cause in budgettop(*command.split(), "--yes", status=1).stderr
        assert "--yes" in budgettop("raise", "bio", "5", stdin="y\n", status=1).stderr
        assert "Dry run" in budgettop("raise", "bio", "5", "--dry-run", "--yes", status=0).stdout
    assert records(budgettop) == []


@pytest.mark.releases
def test_a_confirmation_defaults_to_no_and_never_overwrites_a_colleague(cluster, budgettop):
    def colleague():
        cluster.set_limits("bio", "cpu=123456")

    cluster.set_limits("bio", "cpu=100000")
    assert on_a_terminal(budgettop, "", "raise", "bio", "5")[0] == 1
    assert cluster.limits("bio") == {"cpu": 100000}
    status, said = on_a_terminal(budgettop, "y", "raise", "bio", "5", meanwhile=colleague)
    assert status == 1 and "changed by someone else" in said
    assert cluster.limits("bio") == {"cpu": 123456}
    assert on_a_terminal(budgettop, "y", "raise", "bio", "5")[0] == 0
    assert cluster.limits("bio") == {"cpu": 123956}


def test_a_plan_is_refused_if_its_account_is_moved_or_repriced(cluster, budgettop, console):
    def move():
        cluster.sacctmgr("modify account organic set parent=bio")

    prices = f"{CENTS}[account bio]\nprice = 6\n"
    budgettop.configure(prices)
    status, said = on_a_terminal(budgettop, "y", "set", "organic", "5", meanwhile=move)
    cluster.sacctmgr("modify account organic set parent=chem")
    assert status == 1 and "organic has been moved from under chem to under bio" in said

    screen = console()
    screen.wait_for("science")
    screen.type("/organic\n=5\n")
    screen.wait_for("Set organic on lab")
    budgettop.configure(f"{prices}[account chem]\nprice = 6\n")
    screen.type("y")
    screen.wait_for("Nothing was changed", "the rate of organic has changed from $0.60")
    assert cluster.limits("organic") == {} and records(budgettop) == []


def test_a_job_that_starts_during_the_question_is_not_killed_unnamed(cluster, budgettop):
    jobs = []

    def start_job():
        jobs.append(cluster.sbatch("-A bio -t 60", user="ben"))
        cluster.wait_for_job(jobs[0], "RUNNING")

    cluster.set_limits("bio", "cpu=100000")
    status, said = on_a_terminal(budgettop, "y", "set", "bio", "0", meanwhile=start_job)
    assert status == 1 and f"job {jobs[0]}, which the plan did not name" in said
    status, said = on_a_terminal(budgettop, "y", "set", "bio", "0")
    assert status == 1 and "Type bio" in said and "will kill 1 running job" in said
    assert cluster.limits("bio") == {"cpu": 100000}
    lowest = re.search(r"lets them finish: \$([\d.]+)", said)[1]
    assert 0.60 <= float(lowest) <= 0.65
    budgettop("set", "bio", lowest, "--yes", status=0)
    assert on_a_terminal(budgettop, "bio", "set", "bio", "0")[0] == 0
    assert records(budgettop)[-2]["jobs"] == jobs[0]
    cluster.cancel_jobs()


@pytest.mark.releases
def test_four_processes_raise_one_budget_25_times_each(cluster, budgettop):
    """Two share each journal, so that both its lock and Slurm's are put to work."""
    other = budgettop.write("other.conf", f"{CENTS}[journal]\npath = {budgettop.folder}/other\n")

    def raise_often(config):
        for _ in range(25):
            budgettop("raise", "bio", "1", "--yes", "--config", config, status=0)

    cluster.set_limits("bio", "cpu=1000")
    budgettop.home()
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(raise_often, [budgettop.config, other] * 2))
    assert cluster.limits("bio") == {"cpu": 1000 + 100 * 100}
    ours = [row for row in log(budgettop) if row["entry"]]
    theirs = [row for row in log(budgettop, "--config", other) if row["entry"]]
    assert [row["entry"] for row in ours] == list(range(1, 51))
    assert {row["slurm_log"] for row in ours + theirs} == {"confirmed"}
    assert sorted(row["old_minutes"] for row in ours + theirs) == list(range(1000, 11000, 100))


def test_moves_that_run_at_once_wait_their_turn(cluster, budgettop):
    other = budgettop.write("other.conf", f"{CENTS}[journal]\npath = {budgettop.folder}/other\n")

    def move(config):
        return budgettop("move", "bio", "paid", "1", "--yes", "--config", config).returncode

    cluster.set_limits("bio", f"cpu={cluster.usage('bio')['cpu'] + 1050}")
    cluster.set_limits("paid", "cpu=0")
    total = cluster.limits("bio")["cpu"]
    budgettop.home()
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(move, [budgettop.config, other] * 6))
    assert sorted(statuses) == [0] * 10 + [1] * 2, "the giver has enough for ten"
    assert (cluster.limits("bio")["cpu"], cluster.limits("paid")["cpu"]) == (total - 1000, 1000)


@pytest.mark.releases
def test_move_and_its_undo(cluster, budgettop):
    cluster.set_limits("bio", "cpu=10000")
    cluster.set_limits("qos:grant", "cpu=500")
    with changes_only(cluster, {("bio", "cpu"): 7500, ("qos:grant", "cpu"): 3000}):
        budgettop("move", "bio", "qos:grant", "25", "--yes", status=0)
    with changes_only(cluster, {}):
        assert "typo" in budgettop("move", "bio", "typo", "1", "--yes", status=1).stderr
        assert "has left" in budgettop("move", "bio", "qos:grant", "76", "-y", status=1).stderr
    cluster.set_limits("bio", "cpu=7501")
    with changes_only(cluster, {}):
        assert "has changed since" in budgettop("undo", "1", "--yes", status=1).stderr
    cluster.set_limits("bio", "cpu=7500")
    with changes_only(cluster, {("bio", "cpu"): 10000, ("qos:grant", "cpu"): 500}):
        budgettop("undo", "--yes", status=0)
    assert "nothing to undo" in budgettop("undo", "--yes", status=1).stderr
    assert verdicts(budgettop) == ["confirmed"] * 4
    cluster.set_limits("qos:grant", "cpu=-1")


@pytest.mark.releases
def test_through_slurmrestd_alone(cluster, budgettop):
    cluster.set_limits("bio", "cpu=1000")
    budgettop.use(cluster, "rest")
    if cluster.release < "24.11":
        with changes_only(cluster, {}):
            assert "safely" in budgettop("raise", "bio", "5", "--yes", status=1).stderr
        return
    with changes_only(cluster, {("bio", "cpu"): 1500}):
        budgettop("raise", "bio", "5", "--yes", status=0)
    shown = budgettop("log", "--json", status=0)
    assert "journal alone" in shown.stderr and len(shown.json()["entries"]) == 1
    with changes_only(cluster, {("bio", "cpu"): 1000}):
        budgettop("undo", "--yes", status=0)
    budgettop("set", "qos:grant", "5", "--yes", status=0)
    budgettop.use(cluster)
    assert verdicts(budgettop) == ["confirmed"] * 3
    cluster.set_limits("qos:grant", "cpu=-1")


def test_a_key_makes_a_rerun_a_no_op(cluster, budgettop):
    cluster.set_limits("bio", "cpu=1000")
    command = ["lower", "bio", "8", "--yes", "--id", "ticket-7", "--json"]
    assert budgettop(*command, status=0).json()["result"] == "applied"
    again = budgettop(*command, status=0).json()
    assert (again["result"], again["entry"]) == ("repeat", 1)
    for other in ["set paid 8", "lower bio 1", "lower typo 8", "lower bio 8 --tres billing"]:
        refusal = budgettop(*other.split(), "--yes", "--id", "ticket-7", status=1).stderr
        assert "another change: entry 1, lower bio 8" in refusal
    assert cluster.limits("bio") == {"cpu": 200}


@pytest.mark.parametrize("command", ["apply", "rollover --file"])
def test_a_key_does_not_hide_a_corrected_file(cluster, budgettop, command):
    cluster.set_limits("bio", "cpu=1")

    def run(text, status):
        flags = ["--yes", "--id", "2027-q1", "--json"]
        return budgettop(*command.split(), "-", *flags, stdin=text, status=status)

    assert run("account,budget\nbio,10\n", 0).json()["result"] == "applied"
    with changes_only(cluster, {}):
        assert run("Budgets\r\nAccount;Budget\r\nbio;10\r\n", 0).json()["result"] == "repeat"
        assert "another change: entry 1" in run("account,budget\nbio,100\n", 1).stderr


def test_a_change_exits_0_though_its_reader_has_left(cluster, budgettop):
    cluster.set_limits("bio", "cpu=1000")
    with budgettop.journal.open("w") as journal:
        fcntl.flock(journal, fcntl.LOCK_EX)
        process = budgettop.start("raise", "bio", "1", "--yes")
        assert "Raise bio" in process.stdout.readline()
        next(line for line in process.stdout if line.startswith("Same as"))
        process.stdout.close()
    assert process.wait(120) == 0 and cluster.limits("bio") == {"cpu": 1100}


@pytest.mark.releases
def test_the_log_has_our_changes_once_and_those_of_sacctmgr(cluster, budgettop):
    cluster.set_limits("organic", "cpu=700")
    reason = 'grant "7"\x1b[2J, é'
    budgettop("raise", "organic", "1", "-y", "--reason", reason, env={"SUDO_USER": "ana"}, status=0)
    cluster.set_limits("organic", "cpu=-1")
    rows = log(budgettop, "organic")
    keys = ("entry", "action", "old_minutes", "new_minutes", "new_budget")
    assert [tuple(row[key] for key in keys) for row in rows] == [
        (None, "slurm", None, 700, "7.00"),
        (1, "raise", 700, 800, "8.00"),
        (None, "slurm", 800, None, None),
    ]
    assert (rows[1]["user"], rows[1]["sudo_user"], rows[1]["reason"]) == ("root", "ana", reason)
    table = budgettop("log", "organic", status=0).stdout
    assert "ana as root" in table and "\x1b" not in table


def rewrite_journal(budgettop, lines):
    budgettop.journal.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


@pytest.mark.releases
def test_slurms_log_is_believed_over_the_journal(cluster, budgettop, console):
    cluster.sacctmgr("add account audited")
    budgettop("set", "audited", "3999", "--yes", status=0)
    honest = intent, outcome = records(budgettop)
    inflated = {**intent, "changes": [{**intent["changes"][0], "old_minutes": 9000000}]}
    appended = [{**inflated, "entry": 2}, {**outcome, "entry": 2}]
    for lines, expected, cause in [
        ([{**intent, "user": "ben"}, outcome], ["disputed"], "has it made by root"),
        ([inflated, outcome], ["disputed"], "has it changed from unlimited, by root"),
        (honest + appended, ["confirmed", "disputed"], "has no such change"),
    ]:
        rewrite_journal(budgettop, lines)
        assert verdicts(budgettop) == expected
        assert cause in budgettop("undo", "--dry-run", status=1).stderr
    findings = budgettop("doctor", "--json").json()["findings"]
    (finding,) = [finding for finding in findings if finding["code"] == "journal-disputed"]
    assert "entry 2" in finding["text"]

    screen = console()
    screen.wait_for("science")
    screen.keys("u")
    screen.wait_for("Undo entry 2")
    screen.wait_for("Nothing was changed", "disputed")
    screen.keys("Escape")
    screen.wait_until_gone("Nothing was changed")
    screen.keys("5")
    screen.wait_for("DISPUTED", "Slurm's log has no such change")
    assert cluster.limits("audited") == {"cpu": 399900}

    # Slurm forgets a young row that is deleted, and gives its id to the next.
    rewrite_journal(budgettop, honest)
    cluster.sacctmgr("delete account audited")
    assert verdicts(budgettop) == ["unchecked"]
    cluster.sacctmgr("add account heir")
    assert verdicts(budgettop) == ["unchecked"]


def test_undo_works_where_slurms_log_is_purged(cluster, budgettop):
    cluster.set_limits("bio", "cpu=1000")
    budgettop("raise", "bio", "1", "--yes", status=0)
    # A purge takes whole hours, and spares what is not of one cluster.
    rewrite_journal(
        budgettop, [{**line, "time": line["time"] - 7200} for line in records(budgettop)]
    )
    cluster.sql(f"delete from txn_table where cluster = 'lab' and timestamp <= {time.time()}")
    cluster.sql("update txn_table set timestamp = timestamp - 86400")
    assert verdicts(budgettop) == ["unchecked"]
    with changes_only(cluster, {("bio", "cpu"): 1000}):
        budgettop("undo", "--yes", status=0)
    assert verdicts(budgettop) == ["unchecked", "confirmed"]
    # One transaction of two years ago shows that nothing since has been purged.
    cluster.sql(
        "insert into txn_table (timestamp, action, name, actor, cluster) "
        f"values ({int(time.time()) - 730 * 86400}, 0, '', 'root', 'lab')"
    )
    assert verdicts(budgettop) == ["disputed", "confirmed"]


def test_sudo_user_is_believed_only_from_root(cluster, budgettop):
    budgettop("set", "bio", "31", "-y", user="labadmin", env={"SUDO_USER": "ana"}, status=0)
    intent = records(budgettop)[0]
    assert intent["user"] == "labadmin" and "sudo_user" not in intent


def test_an_export_changes_nothing_and_an_edited_cell_just_that(cluster, budgettop):
    budgettop.configure(PARALLELCLUSTER)
    cluster.set_limits("bio", "cpu=100001")
    exported = budgettop("show", "-a", "--csv", status=0).stdout
    with changes_only(cluster, {}):
        assert "No change" in budgettop("apply", "-", "--yes", stdin=exported, status=0).stdout

    rows = list(csv.DictReader(io.StringIO(exported)))
    next(row for row in rows if row["holder"] == "bio")["budget"] = "1000"
    edited = io.StringIO()
    writer = csv.DictWriter(edited, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    with changes_only(cluster, {("bio", "cpu"): 572640}):
        for _ in range(2):
            budgettop("apply", "-", "--yes", stdin=edited.getvalue(), status=0)
    with changes_only(cluster, {("bio", "cpu"): 100001}):
        budgettop("apply", "-", "--yes", stdin=exported, status=0)


@pytest.mark.releases
def test_rollover_carries_and_resets(cluster, budgettop):
    budgettop.configure("[money]\ntres = billing\n")
    cluster.set_limits("paid", "billing=100000")
    job = cluster.sbatch("-A paid -p thin -n 16 -t 5", script="sleep 1")
    cluster.wait_for_job(job, "COMPLETED")
    used = wait_for(lambda: cluster.usage("paid")["billing"], "the usage to be counted")
    carried = (100000 - used) // 2
    with changes_only(cluster, {("paid", "billing"): used + 6000 + carried}):
        budgettop("rollover", "paid", "100h", "--carry", "50", "--yes", status=0)
    assert cluster.usage("paid")["billing"] == used

    reset = ["rollover", "paid", "100h", "--reset-usage", "--yes"]
    with changes_only(cluster, {}):
        refused = budgettop(*reset, "--allow-kill", status=1)
    assert "--confirm paid" in refused.stderr and "fair share" in refused.stdout
    with changes_only(cluster, {("paid", "billing"): 6000}):
        budgettop(*reset, "--confirm", "paid", status=0)
    assert cluster.usage("paid")["billing"] == cluster.usage("paid/ana")["billing"] == 0
    saved = records(budgettop)[-2]["counters"]
    minutes = {
        row["holder"]: row["used_seconds"] // 60 for row in saved if row["tres"] == "billing"
    }
    assert minutes == {"paid": used, "paid/ana": used}
    assert "cannot restore" in budgettop("undo", "--yes", status=1).stderr


@pytest.mark.releases
def test_roles(cluster, budgettop):
    cluster.sacctmgr("add coordinator account=chem names=pi_chem")
    cluster.sacctmgr("modify user pi_bio set adminlevel=operator")
    budgettop.journal.touch()
    budgettop.journal.chmod(0o666)
    with changes_only(cluster, {}):
        for user, holder, cause in [
            ("ben", "bio/ben", "ben may not change budgets"),
            ("pi_chem", "chem", "only the users and sub-accounts"),
            ("pi_chem", "bio/ben", "only the users and sub-accounts"),
            ("pi_bio", "qos:grant", "administrators only"),
        ]:
            assert cause in budgettop("set", holder, "3", "--yes", user=user, status=1).stderr
    allowed = {"chem/pi_chem": "pi_chem", "organic": "pi_chem", "science": "pi_bio"}
    with changes_only(cluster, {(holder, "cpu"): 300 for holder in allowed}):
        for holder, user in allowed.items():
            budgettop("set", holder, "3", "--yes", user=user, status=0)
    assert [row["user"] for row in records(budgettop)[::2]] == list(allowed.values())
    raised = budgettop("raise", "organic", "1", "--yes", user="pi_chem")
    assert raised.returncode == (0 if cluster.release < "24.05" else 1)
    assert raised.returncode == 0 or "may not raise organic" in raised.stderr
    for holder in allowed:
        cluster.set_limits(holder, "cpu=-1")


@pytest.mark.parametrize("place", ["budgettop/journal.jsonl", "journal.jsonl"])
def test_no_change_is_made_without_the_journal(cluster, budgettop, place):
    folder = budgettop.folder / "var-log"
    folder.mkdir(mode=0o755)
    before = folder.stat()
    budgettop.configure(f"{CENTS}[journal]\npath = {folder / place}\n")
    cluster.set_limits("bio", "cpu=1")
    with changes_only(cluster, {}):
        refusal = budgettop("set", "bio", "77", "--yes", user="labadmin", status=1).stderr
    cluster.run("sh", "-c", refusal.partition("to fix that: sudo ")[2])
    budgettop("set", "bio", "77", "--yes", user="labadmin", status=0)
    assert (folder / place).stat().st_mode & 0o777 == 0o660
    assert (folder.stat().st_mode, folder.stat().st_gid) == (before.st_mode, before.st_gid)


def test_admins_share_the_journal_through_a_group(cluster, budgettop):
    cluster.set_limits("bio", "cpu=100")
    budgettop("raise", "bio", "1", "--yes", status=0)
    refusal = budgettop("raise", "bio", "1", "--yes", user="labadmin", status=1).stderr
    assert f"usermod -aG budgettop labadmin && chgrp budgettop {budgettop.journal}" in refusal

    shutil.chown(budgettop.journal, group="labadmin")
    budgettop("undo", "--yes", user="labadmin", status=0)
    assert [(row["user"], row["undone_by"]) for row in log(budgettop) if row["entry"]] == [
        ("root", 2),
        ("labadmin", None),
    ]
    cluster.sacctmgr("modify user ana set adminlevel=operator")
    refusal = budgettop("set", "bio/ben", "1", "--yes", user="ana", status=1).stderr
    assert "to fix that: sudo usermod -aG labadmin ana " in refusal
    assert (cluster.limits("bio"), cluster.limits("bio/ben")) == ({"cpu": 100}, {})


def test_marked_rows_and_a_move_by_key(cluster, budgettop, console):
    cluster.set_limits("bio", "cpu=5000")
    cluster.set_limits("paid", "cpu=2000")
    screen = console()
    screen.wait_for("science")
    with changes_only(cluster, {("bio", "cpu"): 5500, ("paid", "cpu"): 2200}):
        screen.type("/paid\n /bio\n +10%\n")
        screen.wait_for("Raise 2 budgets")
        screen.type("y")
        screen.wait_for("Done", re.compile(r"bio +\$55.00"))
    with changes_only(cluster, {("bio", "cpu"): 5000, ("paid", "cpu"): 2700}):
        screen.type("/bio\nmpaid\n5\n")
        screen.confirm()
        screen.wait_for("Done: bio $55.00 -> $50.00")
    assert [len(row["changes"]) for row in records(budgettop)[::2]] == [2, 2]


def test_the_log_pane_lists_and_undoes_a_chosen_entry(cluster, budgettop, console):
    cluster.set_limits("bio", "cpu=5000")
    cluster.set_limits("paid", "cpu=5000")
    budgettop("raise", "bio", "17", "--yes", "--reason", "new postdoc", status=0)
    budgettop("raise", "paid", "1", "--yes", status=0)
    screen = console(size=(100, 30))
    screen.wait_for("science")
    screen.keys("5")
    screen.wait_for(re.compile(r"raise +bio +\+\$17.00 +\$67.00 +new postdoc"), "slurm")
    screen.keys("Down", "u")
    screen.wait_for("Undo entry 1")
    screen.keys("y")
    screen.wait_for("undone")
    assert (cluster.limits("bio")["cpu"], cluster.limits("paid")["cpu"]) == (5000, 5100)


def test_500_rows_apply_whole_or_not_at_all(cluster, budgettop):
    cluster.grow(500, 0)
    rows = [f"proj{number},{number + 1}" for number in range(500)]
    bad = budgettop.write("bad.csv", "\n".join(["account,budget", *rows[:300], "x,1", *rows[300:]]))
    with changes_only(cluster, {}):
        assert "line 302" in budgettop("apply", bad, "--yes", status=1).stderr
    good = budgettop.write("good.csv", "\n".join(["account,budget", *rows]))
    with changes_only(cluster, {(f"proj{n}", "cpu"): 100 * (n + 1) for n in range(500)}):
        budgettop("apply", good, "--yes", status=0)
    assert set(verdicts(budgettop)) == {"confirmed"}
