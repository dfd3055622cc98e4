"""`check` and `metrics`."""

import re
import subprocess

from harness import TOP, wait_for

SLURM_CONF_LINES = "PrivateData=usage"
DEMO = {"BUDGETTOP_DEMO": "seed=7,time=1798200000,speed=0"}


def test_check_follows_the_thresholds(cluster, budgettop):
    cluster.wait_for_job(
        cluster.sbatch("-A chem -p thin -n 16 -t 5", script="sleep 2"), "COMPLETED"
    )
    used = wait_for(lambda: cluster.usage("chem").get("billing"), "the job's usage")
    assert budgettop("check", status=0).stdout.startswith("BUDGETS OK - 4 budgets under 80% | '")

    cluster.set_limits("science", f"billing={used * 10 // 9}")
    assert re.search(
        r"^BUDGETS WARNING - science 90% \|.* 'science'=90\.\d\d%;80;100;0;",
        budgettop("check", status=1).stdout,
    )
    budgettop("check", "--warning", "95", status=0)
    budgettop("check", "-c", "85%", status=2)

    cluster.set_limits("science", f"billing={used}")
    assert "CRITICAL - science 100%" in budgettop("check", status=2).stdout
    assert "bio is blocked" in budgettop("check", "-A", "bio", status=2).stdout

    cluster.kill("slurmdbd")
    try:
        said = budgettop("check", "--days", "9", status=2).stdout
        assert "science 100% (only in qos:grant); no forecast" in said
    finally:
        cluster.restart("slurmdbd")


def test_what_is_hidden_is_neither_ok_nor_complete(cluster, budgettop):
    assert "chem is hidden" in budgettop("check", user="pi_chem", status=3).stdout
    own = budgettop("metrics", "-u", "pi_chem", user="pi_chem", status=0).stdout
    assert 'holder="chem/pi_chem"' in own and "budgettop_blocked" not in own
    statement = budgettop("report", "--json", user="pi_chem", status=0)
    assert statement.json()["sees_all"] is False and "hidden" in statement.stderr
    cluster.sacctmgr("add coordinator account=chem names=pi_chem")
    wait_for(lambda: budgettop("check", user="pi_chem").returncode == 0, "the coordinator's view")


def test_check_is_unknown_when_it_cannot_check(budgettop):
    for words in (["check"], ["check", "--warning", "lots"], ["check", "--nope"]):
        result = budgettop(*words, status=3)
        assert result.stdout.startswith("BUDGETS UNKNOWN - ") and result.stdout.count("\n") == 1


def test_check_warns_of_a_budget_that_runs_out_soon(budgettop):
    lenient = ("check", "--demo", "-w", "1000", "-c", "1000")
    budgettop(*lenient, env=DEMO, status=0)
    assert "runs out 20" in budgettop(*lenient, "--days", "60", env=DEMO, status=1).stdout


def promtool(*words, text=None):
    result = subprocess.run(
        ["promtool", "check", *words], input=text, text=True, capture_output=True
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_promtool_accepts_the_metrics_and_the_rules(cluster, budgettop):
    budgettop.configure("[money]\ntres = cpu\nprice = 0.06\n[account bio]\nends = 2020-06-30")
    cluster.sacctmgr("add account odd")
    cluster.sql("""update lab_assoc_table set acct = 'o"d\\\\\\\\d' where acct = 'odd'""")
    cluster.kill("slurmctld")
    cluster.restart("slurmctld")
    path = budgettop.write("budgets.prom", "old")
    assert not budgettop("metrics", "-a", "--output", str(path), status=0).stdout
    text = path.read_text()
    promtool("metrics", text=text)
    assert (
        'budgettop_budget_money{cluster="lab",holder="bio",tres="cpu",currency="USD"} 100.00'
        in text
    )
    assert 'holder="o\\"d\\\\' in text
    assert not re.search(r'budgettop_limit_tres_seconds\{[^}]*holder="paid"', text)
    assert [file.name for file in path.parent.glob("budgets.prom*")] == ["budgets.prom"]

    demo = budgettop("metrics", "--demo", "-M", "all", "--forecast", env=DEMO, status=0).stdout
    promtool("metrics", text=demo)
    rules = TOP / "contrib/prometheus/budgettop.rules.yml"
    promtool("rules", str(rules))
    assert set(re.findall(r"budgettop_\w+", rules.read_text())) <= set(
        re.findall(r"^\w+", demo + text, re.M)
    )
