"""Statements, against sreport."""

import datetime
import re
import time

import pytest
from harness import wait_for
from harness.relay import need_history

MONEY = "[money]\ntres = cpu\nprice = 6.0352 / 64\nsafety = 0.9\n"
CENT_A_MINUTE = "[money]\ntres = cpu\nprice = 0.6\n"


def day(days_ago):
    return (datetime.date.today() - datetime.timedelta(days=days_ago)).isoformat()


@pytest.fixture(scope="module")
def past(cluster):
    cluster.past()
    return cluster


def report(budgettop, *flags):
    return {
        row["holder"]: row for row in budgettop("report", "--json", *flags, status=0).json()["rows"]
    }


def sreport(cluster, start, end):
    lines = cluster.run(
        "sreport",
        "-nP",
        "-t",
        "minutes",
        "cluster",
        "AccountUtilizationByUser",
        f"start={start}",
        f"end={end}",
        "format=accounts,login,used",
    ).stdout.splitlines()
    rows = (line.split("|") for line in lines)
    return {f"{account}/{user}".strip("/"): int(minutes) for account, user, minutes in rows}


@pytest.mark.releases
@pytest.mark.parametrize("first, last", [(35, 1), (10, 4), (3, 3), (35, 0)])
def test_every_row_equals_sreport(past, budgettop, first, last):
    budgettop.configure(MONEY)
    rows = report(budgettop, "--from", day(first), "--to", day(last))
    assert "chem/ana" in rows
    assert {name: row["minutes"] for name, row in rows.items()} == sreport(
        past, day(first), day(last - 1)
    )


def test_groupings_agree(past, budgettop):
    budgettop.configure(MONEY)
    month = ("--from", day(35), "--to", day(0))
    by_user = report(budgettop, *month, "--by", "user", "-A", "science")
    assert {name: (row["minutes"], row["cost"]) for name, row in by_user.items()} == {
        "chem/ana": (14400, "22.63"),
        "chem/pi_chem": (14400, "22.63"),
    }
    assert list(report(budgettop, *month, "--by", "account")) == ["root", "science", "chem"]
    assert report(budgettop, *month, "--by", "account", "-a") == report(budgettop, *month)
    assert list(report(budgettop, *month, "-u", "ana")) == ["chem/ana"]
    assert report(budgettop, *month, "--by", "qos")["qos:normal"]["minutes"] == 28800
    assert report(budgettop, *month, "--by", "partition")["compute"]["cost"] == "45.26"
    assert report(budgettop, *month, "--tres", "mem")["chem"]["cost"] is None
    assert "Total $45.26" in budgettop("report", *month, "--by", "user", status=0).stdout


def test_a_job_is_cut_at_the_range(past, budgettop):
    hour = ("--from", f"{day(2)}T11:00", "--to", f"{day(2)}T13:00")
    assert report(budgettop, *hour, "--by", "partition")["compute"]["minutes"] == 480
    assert report(budgettop, *hour)["chem"]["minutes"] == 480


def test_history_is_widened_to_whole_hours(past, budgettop):
    part = ("--from", f"{day(2)}T11:40", "--to", f"{day(2)}T12:15")
    document = budgettop("report", "--json", *part, status=0).json()
    assert (document["starts"], document["ends"]) == (f"{day(2)}T11:00:00", f"{day(2)}T13:00:00")
    assert document["rows"][0]["minutes"] == 480
    assert report(budgettop, *part, "--by", "partition")["compute"]["minutes"] == 20 * 8


def test_a_statement_for_a_qos(past, budgettop):
    month = ("--from", day(35))
    assert report(budgettop, *month, "-A", "qos:normal")["qos:normal"]["minutes"] == 28800
    assert report(budgettop, *month, "-A", "qos:grant") == {}
    assert "--by qos" in budgettop("report", "-A", "qos:normal", "--by", "user", status=2).stderr


def test_energy_needs_a_price(past, budgettop):
    past.sql("update lab_job_table set tres_alloc = '1=4,2=4096,3=3600000,4=1,5=4'")
    budgettop.configure(MONEY)
    assert "KWH" not in budgettop("report", "--from", day(35), status=0).stdout
    budgettop.configure(MONEY + "energy_price = 0.25\n")
    rows = report(budgettop, "--from", day(35))
    assert (rows["chem/ana"]["energy_kwh"], rows["science"]["energy_cost"]) == (30, "15.00")


def test_time_suspended_is_taken_off_cpus_alone(past, budgettop):
    past.sql("update lab_job_table set time_suspended = 1800")
    for tres, minutes in ("cpu", 21600), ("billing", 28800):
        rows = report(budgettop, "--from", day(35), "--by", "partition", "--tres", tres)
        assert rows["compute"]["minutes"] == minutes


def test_bad_dates_name_their_cause(past, budgettop):
    assert "ambiguous" in budgettop("report", "--from", "01/02/2026", status=2).stderr
    assert "after --to" in budgettop("report", "--from", day(1), "--to", day(2), status=2).stderr


@pytest.fixture
def factors(past):
    """ana's jobs of the last 10 days were free, and pi_chem's of the last 5 counted twice."""
    past.sql("update lab_job_table set time_suspended = 0")
    for qos, factor, user, days in ("free", 0, "ana", 10), ("dear", 2, "pi_chem", 5):
        past.sacctmgr(f"add qos {qos} UsageFactor={factor}")
        past.sql(
            f"update lab_job_table set id_qos = (select id from qos_table where name = '{qos}')"
            f" where time_start > {int(time.time()) - (days + 1) * 86400 + 3600}"
            f" and id_assoc in (select id_assoc from lab_assoc_table where user = '{user}')"
        )
    past.sacctmgr("add qos idle UsageFactor=0.5")
    yield
    past.sql("update lab_job_table set id_qos = 1")
    past.sacctmgr("delete qos free,dear,idle")


def aim(budgettop, cluster, source):
    need_history(cluster, source)
    budgettop.use(cluster, source)


@pytest.mark.releases
@pytest.mark.parametrize("source", ["libslurm", "rest"])
def test_every_format_says_what_usage_factor_changes(past, factors, budgettop, source):
    aim(budgettop, past, source)
    budgettop.configure(CENT_A_MINUTE)
    month = ("--from", day(35))

    def figures(*flags):
        rows = report(budgettop, *month, *flags)
        return {name: (row["cost"], row["charged_cost"]) for name, row in rows.items()}

    users = {"chem/ana": ("144.00", "96.00"), "chem/pi_chem": ("144.00", "168.00")}
    whole = ("288.00", "264.00")
    assert figures() == {"root": whole, "science": whole, "chem": whole, **users}
    assert figures("--by", "partition") == {"compute": whole}
    assert figures("--by", "qos")["qos:free"] == ("48.00", "0.00")
    assert figures("--to", day(11), "-u", "ana") == {"chem/ana": ("96.00", "96.00")}
    assert "UsageFactor" not in budgettop("report", *month, "--to", day(11), status=0).stdout

    document = budgettop("report", *month, "--by", "user", "--json", status=0).json()
    assert (document["total"], document["charged_total"]) == whole
    assert document["usage_factors"] == [
        {"qos": "dear", "factor": 2, "cost": "24.00", "charged_cost": "48.00"},
        {"qos": "free", "factor": 0, "cost": "48.00", "charged_cost": "0.00"},
    ]
    note = "qos:free has UsageFactor=0: jobs that cost $48.00 here were charged $0.00."
    table = budgettop("report", *month, "--by", "user", status=0).stdout
    assert note in table and "Total $288.00, charged to budgets as $264.00" in table
    assert re.search(r"chem/ana .* \$144\.00 +\$96\.00\n", table)
    for flag, ending in ("--csv", ",9600,96.00"), ("-P", "|9600|96.00"), ("-n", " $96.00"):
        result = budgettop("report", *month, "-u", "ana", flag, status=0)
        assert result.stdout.rstrip().endswith(ending) and note in result.stderr

    budgettop.configure(CENT_A_MINUTE + "energy_price = 0.25\n")
    assert figures("--by", "user") == users


@pytest.fixture(scope="module")
def removed(past):
    """chem is gone, with a level that was above it. This must come last in the module."""
    past.sacctmgr("add account wet parent=science")
    past.sacctmgr("modify account chem set parent=wet")
    # Slurm forgets an account altogether if it is less than a day old and ran no job itself.
    past.sql("update lab_assoc_table set creation_time = creation_time - 40 * 86400")
    past.sacctmgr("modify user ana set DefaultAccount=paid")
    past.sacctmgr("delete user pi_chem")
    past.sacctmgr("delete account chem")
    past.sacctmgr("delete account wet")
    assert "chem" not in past.run("sacctmgr", "-nP", "show", "assoc", "format=account").stdout
    wait_for(lambda: "wet" not in past.scontrol("show assoc_mgr flags=assoc"), "the controller")


@pytest.mark.releases
@pytest.mark.parametrize("source", ["libslurm", "rest"])
def test_a_removed_account_keeps_its_place_and_price(past, removed, budgettop, source):
    aim(budgettop, past, source)
    budgettop.configure(CENT_A_MINUTE + "[account science]\nprice = 1.2\n")
    month = ("--from", day(35))

    def costs(*flags):
        return [(name, row["cost"]) for name, row in report(budgettop, *month, *flags).items()]

    chem = [("chem", "576.00"), ("chem/ana", "288.00"), ("chem/pi_chem", "288.00")]
    science = [("science", "576.00"), ("wet", "576.00"), *chem]
    assert costs() == [("root", "288.00"), *science]
    assert costs("-A", "science") == science
    assert costs("-A", "Chem") == chem
    assert costs("-u", "pi_chem") == chem[2:]
    for account in "root", "science", "chem":
        assert costs("-A", account, "--by", "partition") == [("compute", "576.00")]
    assert "\n   chem " in budgettop("report", *month, status=0).stdout
    assert "chme" in budgettop("report", "-A", "chme", status=1).stderr

    budgettop.configure(CENT_A_MINUTE + "[account chem]\nprice = 0.3\n")
    assert costs("-A", "chem")[0] == ("chem", "144.00")
