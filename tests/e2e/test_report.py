"""Statements, against sreport."""

import datetime

import pytest

MONEY = "[money]\ntres = cpu\nprice = 6.0352 / 64\nsafety = 0.9\n"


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
