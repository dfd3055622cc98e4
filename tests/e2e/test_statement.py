"""Statements, `show --on` and closing a month, against real Slurm."""

import csv
import io
from decimal import Decimal
from html.parser import HTMLParser

import pytest

from harness.books import BOOKS, add_account, budget, move_to_last_month
from harness.books import recorded_seconds, run_job, today
from harness.changes import log

pytestmark = pytest.mark.releases

HOSTILE = '=1+1 <script>"x"</script> & café'


@pytest.fixture(autouse=True)
def books(cluster, budgettop):
    budgettop.configure(BOOKS)
    yield
    cluster.cancel_jobs()


def statement(budgettop, holder, *args, **options):
    return budgettop("statement", holder, "--json", *args, status=0, **options).json()


def figure(document, *keys):
    return tuple(Decimal(document[key]) for key in keys)


def assert_adds_up(document):
    gains = sum(figure(document, "opening", "deposits", "refunds", "adjustments"))
    losses = sum(figure(document, "reserve", "lapsed", "charges"))
    assert gains - losses == Decimal(document["closing"])


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        assert not {"src", "href"} & {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def test_a_month_with_a_free_qos_a_refund_a_new_price_and_an_edit_adds_up(cluster, budgettop):
    add_account(cluster, "busy")
    cluster.sacctmgr("add qos gratis UsageFactor=0")
    cluster.sacctmgr("modify account busy set qos+=gratis")
    budgettop("grant", "add", "busy", "100", "--name", "nsf", "--reason", HOSTILE, "-y", status=0)
    free = cluster.sbatch("-A busy -n 2 -t 10 --qos gratis", user="ana", script="sleep 2")
    job, first_cost = run_job(cluster, "busy")
    recorded_seconds(cluster, free)
    budgettop("refund", job, "--reason", "bad node", "-y", status=0)
    budgettop.configure(f"{BOOKS}[account busy]\nprice from {today()} = 1.2\n")
    budgettop("sync", "-y", status=0)
    at_old_price = cluster.usage("busy")["cpu"]
    run_job(cluster, "busy")
    cluster.set_limits("busy", f"cpu={cluster.limits('busy')['cpu'] + 500}")
    budgettop("sync", "-y", status=0)

    month = statement(budgettop, "busy")
    counted = Decimal(at_old_price + 2 * (cluster.usage("busy")["cpu"] - at_old_price)) / 100
    assert_adds_up(month)
    assert month["closing"] == budget(budgettop, "busy")["left"]
    assert figure(month, "opening", "deposits", "charges") == (0, 100, counted)
    assert Decimal(month["refunds"]) == first_cost
    edit = next(line for line in month["lines"] if "edited" in line["text"])
    assert (edit["text"], edit["amount"]) == ("Limit edited directly by root", "10.00")
    assert sorted((row["usage_factor"], row["rate"]) for row in month["usage"]) == [
        (0, "0"),
        (1, "0.6"),
        (1, "1.2"),
    ]
    assert abs(Decimal(month["unexplained"])) <= Decimal("0.03")
    now = budgettop("show", "-A", "busy", "--on", today(), "--json", status=0).json()["budgets"]
    assert now[0].items() <= budget(budgettop, "busy").items()

    rows = rows_of(budgettop("statement", "busy", "--csv", status=0).stdout)
    assert sum(Decimal(row["amount"]) for row in rows) == Decimal(month["closing"])
    assert rows[-1]["balance"] == month["closing"] and rows[1]["reason"] == f"'{HOSTILE}"
    page = Page(budgettop("statement", "busy", "--html", status=0).stdout)
    assert HOSTILE in page.text and "svg" in page.tags and "script" not in page.tags
    text = budgettop("statement", "busy", status=0).stdout
    assert f"Refund of job {job}" in text and "bad node" in text

    seen_by_ana = statement(budgettop, "busy", user="ana")
    assert seen_by_ana["closing"] == month["closing"]
    assert "cannot read" not in budgettop("statement", "busy", user="ana", status=0).stdout
    budgettop("show", "--on", today(), user="ana", status=0)
    assert not any(line["reason"] for line in seen_by_ana["lines"])


def test_a_closed_month_outlives_its_job_records_and_its_account(cluster, budgettop):
    add_account(cluster, "closing", users=())
    add_account(cluster, "closing1", "closing")
    add_account(cluster, "closing2", "closing")
    budgettop.configure(f"{BOOKS}[account closing]\ncode = =4711\n")
    budgettop("sync", "-y", status=0)
    budgettop("grant", "add", "closing1", "100", "--name", "nsf", "--code", "N", "-y", status=0)
    run_job(cluster, "closing1")
    job, refund = run_job(cluster, "closing2")
    budgettop("refund", job, "-y", status=0)
    budgettop("charge", "closing1", "7", "--reason", "storage", "-y", status=0)
    used = {name: Decimal(cluster.usage(name)["cpu"]) / 100 for name in ("closing1", "closing2")}
    day = move_to_last_month(budgettop, "closing%", cluster)
    month = f"{day:%Y-%m}"

    close = ("close", month, "--output", "out")
    assert "run budgettop sync" in budgettop(*close, "-y", status=1).stderr
    assert "not over" in budgettop("close", today()[:7], "--dry-run", status=1).stderr
    budgettop("sync", "-y", status=0)
    assert "operator" in budgettop("close", month, "--dry-run", user="ana", status=1).stderr
    assert "--yes" in budgettop(*close, status=1).stderr
    assert not list((budgettop.folder / "out").iterdir())
    total = budgettop(*close, "--json", "-y", status=0).json()["total"]

    files = {path.name: path.read_bytes() for path in (budgettop.folder / "out").iterdir()}
    rows = rows_of(files[f"finance-{month}.csv"].decode())
    assert [(r["account"], r["code"], r["kind"], Decimal(r["amount"])) for r in rows] == [
        ("closing1", "N", "usage", used["closing1"]),
        ("closing1", "N", "charge", 7),
        ("closing2", "'=4711", "usage", used["closing2"]),
        ("closing2", "'=4711", "refund", -refund),
    ]
    assert sum(Decimal(row["amount"]) for row in rows) == Decimal(total)
    closed = statement(budgettop, "closing1", "--month", month)
    assert closed["closed"] and closed["closing"] == statement(budgettop, "closing1")["opening"]
    then = budgettop("show", "-A", "closing1", "--on", f"{day}", "--json", status=0).json()
    assert then["budgets"][0]["left"] == closed["closing"]
    assert log(budgettop)[-1]["action"] == "close"

    for_ana = ("close", month, "--output", budgettop.home("ana"), "-y")
    assert "operator" in budgettop(*for_ana, user="ana", status=1).stderr

    cluster.sql("delete from lab_job_table where account like 'closing%'")
    cluster.sacctmgr("delete user ana account=closing1")
    cluster.sacctmgr("delete account closing1")
    moved_east = BOOKS.replace("UTC", "Pacific/Auckland")
    budgettop.configure(f"{moved_east}[account closing]\ncode = other\nprice = 9\n")
    budgettop.journal.with_name("journal.jsonl.index").unlink()
    entries = budgettop.journal.read_bytes()
    budgettop("close", month, "--output", "again", env={"TZ": "Asia/Tokyo"}, status=0)
    assert {p.name: p.read_bytes() for p in (budgettop.folder / "again").iterdir()} == files
    assert budgettop.journal.read_bytes() == entries
    again = statement(budgettop, "closing1", "--month", month)
    assert [again[key] for key in ("closing", "usage")] == [closed["closing"], closed["usage"]]


def test_an_account_that_is_removed_before_its_reading_is_still_billed(cluster, budgettop):
    add_account(cluster, "leaving")
    add_account(cluster, "leaving1", "leaving")
    budgettop("sync", "-y", status=0)
    costs = {name: run_job(cluster, name)[1] for name in ("leaving", "leaving1")}
    cluster.sacctmgr("delete user ana account=leaving1")
    cluster.sacctmgr("delete account leaving1")
    month = f"{move_to_last_month(budgettop, 'leaving%', cluster):%Y-%m}"
    budgettop("sync", "-y", status=0)
    budgettop("close", month, "--output", "out", "-y", status=0)
    rows = rows_of((budgettop.folder / "out" / f"finance-{month}.csv").read_text())
    billed = {row["account"]: Decimal(row["amount"]) for row in rows}
    assert billed.keys() >= costs.keys()
    assert all(abs(billed[name] - cost) <= Decimal("0.01") for name, cost in costs.items())


def test_a_site_with_decay_and_private_data_bills_afterwards(start_cluster, budgettop):
    cluster = start_cluster("PriorityDecayHalfLife=7-0\nPrivateData=usage,jobs")
    budgettop.use(cluster)
    job = cluster.sbatch("-A chem -n 60 -t 10", user="ana", script="sleep 2")
    recorded_seconds(cluster, job)
    cost = budgettop("refund", job, "--json", "-y", status=0).json()["refunds"][0]["cost"]
    month = f"{move_to_last_month(budgettop, 'chem', cluster):%Y-%m}"

    for holder in ("chem", "science"):
        billed = statement(budgettop, holder, "--month", month)
        assert (billed["opening"], billed["charges"], billed["refunds"]) == (None, cost, cost)
    closed = budgettop("close", month, "--output", "out", "--json", "-y", status=0).json()
    assert (closed["usage"], closed["total"], closed["odd"]["edited_records"]) == (cost, "0.00", 0)

    refused = budgettop("statement", "chem", "--month", month, user="ben", status=1)
    assert cost not in refused.stdout and "PrivateData" in refused.stderr
    budgettop("show", "--on", today(), user="ben", status=1)
    own = statement(budgettop, "chem/ana", "--month", month, user="ana")
    assert (own["charges"], own["closing"]) == (cost, None)


def test_a_damaged_entry_lowers_no_limit_and_refunds_nothing_twice(cluster, budgettop):
    add_account(cluster, "torn")
    budgettop("grant", "add", "torn", "5", "--name", "first", "-y", status=0)
    budgettop("grant", "add", "torn", "200", "--name", "lost", "-y", status=0)
    budgettop("grant", "add", "torn", "5", "--name", "last", "-y", status=0)
    lines = budgettop.journal.read_text().splitlines(keepends=True)
    budgettop.journal.write_text("".join([*lines[:2], lines[2][:-40], "\n", *lines[3:]]))
    budgettop.journal.with_name("journal.jsonl.index").unlink()

    assert "journal-damaged" in budgettop("doctor", status=1).stdout
    assert "Entry 2 of the journal is damaged" in budgettop("sync", "-y", status=0).stderr
    assert cluster.limits("torn")["cpu"] == 21000
    assert "damaged" in budgettop("refund", "-A", "torn", "-y", status=1).stderr
    assert figure(statement(budgettop, "torn"), "deposits", "adjustments") == (10, 200)
