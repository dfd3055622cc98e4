"""Mail, from a real cluster through a real sendmail client to a real SMTP server."""

import datetime
from decimal import Decimal

import pytest

from harness import wait_for
from harness.books import BOOKS, add_account, in_seconds, today
from harness.mail import mail_server, words

PI = "pi@example.test"
OFFICE = "office@example.test"


@pytest.fixture
def server():
    with mail_server() as running:
        yield running


def configure(budgettop, command, addresses, more=""):
    sections = "".join(f"[account {name}]\nemail = {to}\n" for name, to in addresses.items())
    budgettop.configure(
        f"{BOOKS}{sections}[notify]\ncommand = {command}\nfrom = hpc@example.test\n{more}"
    )


def nearly_spend(cluster, budgettop, account, *options):
    add_account(cluster, account)
    budgettop("grant", "add", account, "100", "--name", "nsf", *options, "-y", status=0)
    budgettop("charge", account, "85", "--reason", "storage", "-y", status=0)


def test_a_warning_arrives_once_and_a_refused_one_at_the_next_run(cluster, budgettop, server):
    configure(budgettop, server.command, {"warned": f"{PI}, {OFFICE}"})
    nearly_spend(cluster, budgettop, "warned")
    before = budgettop.journal.read_bytes()
    rehearsal = budgettop("notify", "--dry-run", status=0).stdout
    assert f"To: {PI}" in rehearsal and "2 mails would be sent" in rehearsal
    assert "read-only" in budgettop("notify", "-r", status=1).stderr
    assert not server.take() and budgettop.journal.read_bytes() == before

    server.refused = {OFFICE}
    first = budgettop("notify", status=1)
    assert "first run" in first.stdout and "2 mails" in first.stdout
    assert OFFICE in first.stderr and "failed with status" in first.stderr
    ((address, message),) = server.take().items()
    assert (address, message["Subject"]) == (PI, "Computing budget warned is 85% spent")
    assert "$85.00 of $100.00 is spent, and $15.00 is left" in words(message)

    server.refused = set()
    second = budgettop("notify", "--json", status=0).json()
    assert (second["sent"], second["failed"], second["first_run"]) == (1, 0, False)
    assert second["mails"][0]["notices"] == [
        {"holder": "warned", "kind": "percent", "percent": "80"}
    ]
    assert set(server.take()) == {OFFICE}

    before = budgettop.journal.read_bytes()
    index = budgettop.journal.with_name(budgettop.journal.name + ".index")
    assert b"example.test" not in index.read_bytes()
    index.unlink()
    assert "No mail is due" in budgettop("notify", status=0).stdout
    assert not server.take() and budgettop.journal.read_bytes() == before
    assert "80% spent" in budgettop("log", "-P", status=0).stdout


def test_a_held_job_and_an_ending_grant_are_one_mail(cluster, budgettop, server):
    configure(budgettop, server.command, {"stuck": PI})
    add_account(cluster, "stuck")
    add_account(cluster, "ending")
    cluster.set_limits("stuck", "cpu=0")
    name = "Müller=?x?="
    terms = ("--name", name, "--ends", in_seconds(5 * 86400)[:10], "--email", f"{PI},{OFFICE}")
    budgettop("grant", "add", "ending", "40", *terms, "-y", status=0)
    job = cluster.sbatch("-A stuck -t 10", user="ana")
    cluster.wait_for_job(job, "PENDING", "AssocGrpCPUMinutesLimit")

    budgettop("notify", status=0)
    mails = server.take()
    assert f"$40.00 left in the grant {name}, which ends" in mails[OFFICE]["Subject"]
    assert "stuck" not in words(mails[OFFICE])
    assert "stuck has 1 job held" in words(mails[PI]) and name in words(mails[PI])

    budgettop("notify", "--digest", "root@example.test", status=0)
    digest = words(server.take()["root@example.test"])
    assert "Holding jobs: - stuck" in digest and "Ending soon: - ending" in digest
    assert "not a mail address" in budgettop("notify", "--digest", "a@b\nBcc: c@d", status=2).stderr
    cluster.cancel_jobs()


def test_two_runs_at_once_send_once_and_hold_up_no_change(cluster, budgettop):
    box, go = budgettop.folder / "box", budgettop.folder / "go"
    configure(budgettop, f"cat >>{box}; until [ -e {go} ]; do sleep 0.05; done", {"twice": PI})
    nearly_spend(cluster, budgettop, "twice")
    runs = [budgettop.start("notify") for _ in range(2)]
    wait_for(box.exists, "the mail command to start")
    budgettop("raise", "twice", "1", "-y", status=0, timeout=20)
    go.touch()
    assert [run.wait(60) for run in runs] == [0, 0]
    assert box.read_text().count(f"To: {PI}") == 1


def test_a_command_that_hangs_is_ended_and_a_site_with_no_address_has_no_error(cluster, budgettop):
    configure(budgettop, "sleep 600", {}, "timeout = 1")
    assert "No budget has an address" in budgettop("notify", status=0).stdout
    assert not budgettop.journal.exists()
    nearly_spend(cluster, budgettop, "hanging", "--email", PI)
    assert "did not end within 1 s" in budgettop("notify", status=1, timeout=30).stderr
    assert budgettop("notify", "--dry-run", "--json", status=0).json()["due"] == 1
    assert PI not in budgettop("notify", "--dry-run", user="ben", status=1).stdout


def test_statements_arrive_once_with_their_attachments(cluster, budgettop, server):
    cluster.past()
    first_day = datetime.date.fromisoformat(today()).replace(day=1)
    month = f"{first_day - datetime.timedelta(days=1):%Y-%m}"
    configure(budgettop, server.command, {"chem": f"{PI}, {OFFICE}", "bio": OFFICE})
    close = ("close", month, "--output", "out", "--mail", "-y")
    budgettop(*close, "--dry-run", status=0)

    server.refused = {OFFICE}
    assert OFFICE in budgettop(*close, status=1).stderr
    ((address, message),) = server.take().items()
    files = {part.get_filename(): part for part in message.iter_attachments()}
    page, sheet = f"statement-{month}-chem.html", f"statement-{month}-chem.csv"
    assert (address, list(files)) == (PI, [page, sheet])
    assert files[page].get_payload(decode=True) == (budgettop.folder / "out" / page).read_bytes()
    statement = ("statement", "chem", "--month", month)
    assert (
        files[sheet].get_content().splitlines()
        == budgettop(*statement, "--csv", status=0).stdout.splitlines()
    )
    charges = Decimal(budgettop(*statement, "--json", status=0).json()["charges"])
    assert f"chem was charged ${charges:,}" in words(message)

    server.refused = set()
    assert "1 mail would be sent" in budgettop(*close, "--dry-run", status=0).stdout
    assert budgettop(*close, "--json", status=0).json()["sent"] == 1
    ((address, message),) = server.take().items()
    assert (address, len(list(message.iter_attachments()))) == (OFFICE, 4)
    budgettop(*close, status=0)
    assert not server.take()

    configure(budgettop, server.command, {"chem": PI, "paid": PI})
    budgettop(*close, status=0)
    assert "statement of paid" in server.take()[PI]["Subject"]
