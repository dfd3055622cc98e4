"""Budget files and journals that cannot be used as they are, and the demo, which has no journal."""

import pytest

from harness.changes import CENTS


def test_the_demo_never_touches_the_journal(budgettop):
    budgettop("--demo", "set", "root", "999999999h", "--yes", status=0)
    assert not budgettop.journal.exists()


@pytest.mark.parametrize(
    "content, cause",
    [
        (lambda: "account,budget\n" + "a,1\n" * 200001, "more than 200000 rows"),
        (lambda: "account,budget\n" + "," * 5000000, "more than 1000 cells"),
        (lambda: 'account,budget\na,"' + "x" * 20000000, "a cell is longer"),
        (lambda: "x" * 40000000, "larger than"),
        (lambda: "no header\n" * 1000000, "no header"),
    ],
    ids=["rows", "cells", "cell", "bytes", "header"],
)
def test_a_file_past_the_limits_is_refused_quickly(budgettop, content, cause):
    path = budgettop.write("huge.csv", content())
    assert cause in budgettop("--demo", "apply", path, status=1, timeout=60, memory_mb=400).stderr


def test_hours_of_one_tres_never_become_the_budget_in_another(budgettop):
    asked = ("--demo", "apply", "-", "--dry-run", "--json")
    sheet = "Account,PI,CPU Hours\nchem,Ana,100000\n"
    assert "kept in billing: give --tres cpu" in budgettop(*asked, stdin=sheet, status=1).stderr
    plan = budgettop(*asked, "--tres", "cpu", stdin=sheet, status=0).json()
    assert [(row["tres"], row["new_minutes"]) for row in plan["changes"]] == [("cpu", 6000000)]
    assert 'Columns ignored: "PI".' in plan["warnings"]


def test_every_missing_account_is_named(budgettop):
    names = [f"new{number}" for number in range(300)]
    sheet = "".join(f"{name},1\n" for name in [*names, "CHEM", "New7", '"a,b"', "Total"])
    lines = budgettop("--demo", "apply", "-", stdin="account,budget\n" + sheet, status=1).stderr
    heading, *adding, odd, refusal = lines.splitlines()
    assert "lacks 301 of" in heading and "line 2: there is no account 'new0'" in refusal
    assert adding == [f"  sacctmgr -i add account name={name} cluster=campus" for name in names]
    assert odd == "  # line 304: sacctmgr would misread the name a,b"


@pytest.mark.releases
def test_the_printed_lines_add_what_the_file_needs(cluster, budgettop):
    budgettop.configure(CENTS)
    holders = ["geo/ana", "Geo", "r&d $(lab)", "where", "bio/ana", "chem/ben/gpu", "qos:award"]
    sheet = "holder,budget\nbio,9\n" + "".join(f"{holder},5\n" for holder in holders)
    refusal = budgettop("apply", "-", "--yes", stdin=sheet, status=1).stderr
    adding = [line for line in refusal.splitlines() if line.startswith("  ")]
    assert len(adding) == len(holders) and cluster.limits("bio") == {"cpu": 100000}
    cluster.run("sh", "-ec", "\n".join(adding))
    plan = budgettop("apply", "-", "--yes", "--json", stdin=sheet, status=0).json()
    assert {row["holder"] for row in plan["changes"]} == {"bio", *map(str.lower, holders)}
    assert cluster.limits("chem/ben/gpu") == cluster.limits("qos:award") == {"cpu": 500}


def test_the_log_shows_the_journal_when_slurm_is_away(budgettop, request):
    budgettop.configure(CENTS)
    fixture = request.config.rootpath / "tests" / "data" / "journal-format-1.jsonl"
    budgettop.journal.write_bytes(fixture.read_bytes() + b'{"version":1,"rec\0\0\0')
    shown = budgettop("log", "--json", status=0)
    assert "journal alone" in shown.stderr and "1 damaged line" in shown.stderr
    first = shown.json()["entries"][0]
    assert (first["holder"], first["new_minutes"], first["new_budget"]) == (
        "pcdefault",
        572640,
        "1000.00",
    )

    with budgettop.journal.open("r+") as journal:
        journal.truncate(4097 << 20)
    assert "larger than 4096 MB" in budgettop("log", status=1, timeout=30, memory_mb=200).stderr
