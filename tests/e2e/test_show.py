"""`show`, and the command line around every command."""

import csv
import io

import pytest

from harness import parse_tres, wait_for

WORKSHOP = "[money]\ntres = cpu\nprice = 6.0352 / 64\nsafety = 0.9\n"
DEMO = {"BUDGETTOP_DEMO": "seed=7,time=1798200000,speed=0"}


def budgets(result):
    return {(row["holder"], row["tres"]): row for row in result.json()["budgets"]}


def test_json_has_the_promised_keys(cluster, budgettop):
    budgettop.configure(WORKSHOP)
    cluster.set_limits("pcdefault", "cpu=572640")
    document = budgettop("show", "--json", status=0)
    assert {key: document.json()[key] for key in ("version", "cluster", "currency")} == {
        "version": 1,
        "cluster": "lab",
        "currency": "USD",
    }
    rows = budgets(document)
    expected = {
        "limit_state": "set",
        "limit_minutes": 572640,
        "used_minutes": 0,
        "budget": "1000.00",
        "spent": "0.00",
        "left": "900.00",
        "reserve": "100.00",
        "price": "0.0943",
    }
    assert expected.items() <= rows["pcdefault", "cpu"].items()
    assert {"limit_state": "none", "limit_minutes": None, "budget": None}.items() <= rows[
        "chem", "cpu"
    ].items()
    assert {"limit_minutes": 6000, "budget": None}.items() <= rows["chem", "gres/gpu"].items()
    assert ("qos:grant", "billing") in rows
    assert ("chem/ana", "cpu") not in rows


def test_without_configuration_budgets_are_hours(cluster, budgettop):
    line = budgettop("show", "-A", "bio", "-n", status=0).stdout.split()
    assert line[:4] == ["bio", "cpu", "1,666.7", "h"]


def test_selection_follows_sshare(cluster, budgettop):
    def holders(*flags):
        return budgettop(*flags, "-nP", "-o", "holder", status=0).stdout.split()

    assert holders("show", "-A", "CHEM,qos:grant") == ["chem", "qos:grant"]
    assert holders("-a", "-A", "bio", "show") == ["bio", "bio/ben", "bio/pi_bio"]
    assert holders("-A", "paid, bio", "-A", "chem") == ["paid", "bio", "chem"]
    assert holders("-u", "ben") == ["bio", "bio/ben"]
    assert "no account 'nope'" in budgettop("show", "-A", "nope", status=1).stderr
    assert "user 'nobody'" in budgettop("show", "-u", "nobody", status=1).stderr


def test_every_row_has_a_name(budgettop):
    def names(fields):
        return budgettop("show", "--demo", "-nP", "-o", fields, env=DEMO, status=0).stdout

    assert "qos:grant|" in names("holder,account")
    assert "chem" in names("account").splitlines() and "" not in names("account").splitlines()


def test_the_forecast_is_given_on_request(budgettop):
    assert "runs_out" not in budgettop("show", "--demo", "--json", env=DEMO, status=0).stdout
    rows = budgets(budgettop("show", "--demo", "--forecast", "--json", env=DEMO, status=0))

    def outlook(holder):
        return [rows[holder, "billing"][key] for key in ("per_day", "forecast", "runs_out")]

    assert outlook("chem") == ["98.22", "runs_out", "2027-04-06"]
    assert outlook("aero") == ["55.96", "lasts", None]
    assert outlook("medicine") == ["96.65", "spent", None]
    assert outlook("teaching") == ["2.87", None, None]
    fields = ("-n", "-A", "aero,chem", "-o", "runs_out")
    table = budgettop("show", "--demo", *fields, env=DEMO, status=0)
    assert table.stdout.split() == ["lasts", "2027-04-06"]


def test_no_figure_is_cut(cluster, budgettop):
    budgettop.configure("[money]\ntres = billing\nprice = 60")
    cluster.set_limits("paid", "billing=123456789012345678")
    assert "$123,456,789,012,345,678.00" in budgettop("show", status=0).stdout
    rows = csv.DictReader(io.StringIO(budgettop("show", "--csv", "-A", "paid", status=0).stdout))
    assert [row["limit_minutes"] for row in rows] == ["123456789012345678"]


def test_raw_columns_equal_sshare(cluster, budgettop):
    job = cluster.sbatch("-A chem -p thin -n 16 -t 5", script="sleep 2")
    cluster.wait_for_job(job, "COMPLETED")
    wait_for(lambda: cluster.usage("chem").get("billing"), "the job's usage")
    fields = "account,GrpTRESMins,GrpTRESRaw"
    ours = budgettop("show", "-nP", "-A", "chem", "-o", fields, status=0).stdout.strip().split("|")
    assert parse_tres(ours[1]) == cluster.limits("chem")
    assert {tres: used for tres, used in parse_tres(ours[2]).items() if used} == {
        tres: used for tres, used in cluster.usage("chem").items() if used
    }


def test_private_usage_is_hidden_and_never_zero(start_cluster, budgettop):
    budgettop.use(start_cluster("PrivateData=usage"), "libslurm")
    chem = [
        row
        for row in budgettop("show", "--json", user="pi_chem", status=0).json()["budgets"]
        if row["holder"] == "chem"
    ]
    assert chem and all(row["used_minutes"] is None and row["spent"] is None for row in chem)
    table = budgettop("show", "-A", "chem", "-n", user="pi_chem", status=0)
    assert "hidden" in table.stdout and " 0.0 h" not in table.stdout
    assert "coordinator" in table.stderr
    assert "hidden" in budgettop("check", "-A", "chem", user="pi_chem", status=3).stdout
    metrics = budgettop("metrics", "-A", "chem", user="pi_chem", status=0).stdout
    assert "budgettop_used" not in metrics and "budgettop_unseen{" in metrics


@pytest.mark.parametrize(
    "words, cause",
    [
        (["shwo"], "unknown command 'shwo'"),
        (["show", "--jso"], "unknown flag --jso"),
        (["show", "-x"], "unknown flag -x"),
        (["show", "-A"], "-A needs a value"),
        (["show", "--json=1"], "--json takes no value"),
        (["show", "chem"], "unexpected 'chem'"),
        (["show", "--csv", "--json"], "choose one"),
        (["show", "-o", "nope"], "unknown field 'nope'"),
        (["show", "--source", "rest"], "needs --url"),
        (["set", "chem"], "set needs HOLDER AMOUNT"),
    ],
)
def test_wrong_usage_exits_2(budgettop, words, cause):
    result = budgettop(*words, status=2)
    assert cause in result.stderr and not result.stdout


def test_a_bad_configuration_is_named_with_its_line(budgettop):
    path = budgettop.write("bad.conf", "\ufeff[money]\r\n\r\nprise = 1\r\n")
    assert (
        "line 3: unknown key 'prise'" in budgettop("show", "--config", str(path), status=1).stderr
    )


def test_an_endless_configuration_is_refused_quickly(budgettop):
    path = budgettop.write("huge.conf", "# padding\n" * 2_000_000)
    result = budgettop("show", "--config", str(path), status=1, timeout=20, memory_mb=200)
    assert "larger than the limit" in result.stderr
