"""Budget files and journals that are too large or damaged, and the demo, which has no journal."""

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
        journal.truncate(257 << 20)
    assert "larger than 256 MB" in budgettop("log", status=1, timeout=30, memory_mb=200).stderr
