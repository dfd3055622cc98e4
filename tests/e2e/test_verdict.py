"""A row's state says what Slurm does with its jobs, and plans allow for jobs that bend rules."""

import pytest

from harness import wait_for

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = """
    PartitionName=slack Nodes=hpc[1-2] OverTimeLimit=90
"""
PRICES = "[money]\ncurrency = USD\ntres = billing\nprice = 0.60\n"


@pytest.fixture(autouse=True)
def priced(cluster, budgettop):
    budgettop.configure(PRICES)
    yield
    cluster.cancel_jobs()


def add_account(cluster, name, settings="", qos_settings=None):
    if qos_settings is not None:
        cluster.sacctmgr(f"add qos {name} {qos_settings}")
        settings += f" qos={name}"
    cluster.sacctmgr(f"add account {name} {settings}")
    cluster.sacctmgr(f"add user ben account={name}")


def row_of(budgettop, holder, *flags):
    rows = budgettop("show", "--json", *flags, status=0).json()["budgets"]
    return next(row for row in rows if row["holder"] == holder)


def test_an_account_lives_by_its_only_qos(cluster, budgettop, console):
    add_account(cluster, "granted", qos_settings="GrpTRESMins=billing=500")
    line = budgettop("show", "-u", "ben", "-o", "holder,tres,budget,left,percent,state").stdout
    assert ["granted", "billing", "$5.00", "$5.00", "0%", "budget", "in", "qos:granted"] in map(
        str.split, line.splitlines()
    )
    assert row_of(budgettop, "granted", "-u", "ben")["budget_in"] == "qos:granted"
    assert row_of(budgettop, "qos:granted", "-u", "ben")["budget"] == "5.00"

    assert 'holder="qos:granted"' in budgettop("metrics", "-A", "granted").stdout
    assert "raise that" in budgettop("raise", "granted", "1", "--dry-run", status=1).stderr
    assert "kept in qos:granted" in budgettop("set", "granted", "9", "--dry-run", status=0).stdout
    screen = console("-A", "granted")
    screen.wait_for("Its budget is kept in qos:granted")
    screen.keys("=")
    screen.wait_for("Set qos:granted")
    screen.keys("Escape")
    screen.wait_until_gone("Set qos:granted")
    screen.keys("2")
    screen.wait_for("qos:granted", "$5.00 left")

    cluster.set_limits("qos:granted", "billing=0")
    job = cluster.sbatch("-A granted -t 5", user="ben")
    cluster.wait_for_job(job, "PENDING", "QOSGrpBillingMinutes")
    assert row_of(budgettop, "granted")["state"] == "blocked"
    assert (
        "granted is blocked by qos:granted" in budgettop("check", "-A", "granted", status=2).stdout
    )
    assert 'blocked{cluster="lab",holder="granted",tres="billing"} 1' in budgettop("metrics").stdout

    screen = console("-A", "granted")
    screen.wait_for("Blocked: the budget of qos:granted is spent", "1 held")
    screen.keys("+")
    screen.wait_for("Raise qos:granted")


def test_a_masked_account_is_not_spent(cluster, budgettop):
    add_account(cluster, "masked", "GrpTRESMins=billing=0", "GrpTRESMins=billing=500")
    cluster.wait_for_job(cluster.sbatch("-A masked -t 5", user="ben"), "RUNNING")
    assert row_of(budgettop, "masked")["state"] == "masked"
    assert "1 masked by a QOS" in budgettop("check", "-A", "masked", status=0).stdout
    assert row_of(budgettop, "masked", "--forecast")["forecast"] != "spent"
    assert "masks it" in budgettop("raise", "masked", "1", "--dry-run", status=0).stdout
    unmasking = budgettop("clear", "qos:masked", "--dry-run").stdout
    assert "Lowest budget of qos:masked that lets them finish" in unmasking


def test_a_users_own_qos_keeps_an_account_going(cluster, budgettop):
    add_account(cluster, "own", "GrpTRESMins=billing=0")
    assert row_of(budgettop, "own")["state"] == "spent"
    cluster.sacctmgr("modify user ben where account=own set qos+=grant")
    cluster.wait_for_job(cluster.sbatch("-A own -q grant -t 5", user="ben"), "RUNNING")
    assert row_of(budgettop, "own")["restriction"] == "only in qos:grant"


def test_an_account_is_blocked_by_the_qos_of_its_users(cluster, budgettop):
    add_account(cluster, "listed", "GrpTRESMins=billing=500")
    cluster.sacctmgr("add qos empty GrpTRESMins=billing=0")
    cluster.sacctmgr("modify user ben where account=listed set qos=empty")
    job = cluster.sbatch("-A listed -t 5", user="ben")
    cluster.wait_for_job(job, "PENDING", "QOSGrpBillingMinutes")
    assert "listed is blocked by qos:empty" in budgettop("check", "-A", "listed", status=2).stdout
    assert (
        budgettop("show", "-A", "listed", "-Pn", "-o", "holder,state").stdout == "listed|blocked\n"
    )


def test_a_typed_limit_holds_only_jobs_that_name_the_type(cluster, budgettop):
    add_account(cluster, "typed", "GrpTRESMins=gres/gpu:titanrtx=0")
    for gres, starts, state in (("gpu:titanrtx:1", "no", "PENDING"), ("gpu:1", "yes", "RUNNING")):
        options = f"-A typed -p gpu --gres {gres} -t 5"
        quote = budgettop("quote", "-u", "ben", *options.split(), "--json").json()["quotes"][0]
        assert (quote["affordable"], quote["starts"]) == ("no", starts)
        job = cluster.sbatch(options, user="ben")
        cluster.wait_for_job(job, state, "AssocGrpGRESMinutes" if starts == "no" else None)


def test_no_gpus_is_not_no_jobs(cluster, budgettop, console):
    add_account(cluster, "cpus", "GrpTRESMins=billing=900000,gres/gpu=0")
    with_gpu = cluster.sbatch("-A cpus -p gpu --gres gpu:1 -t 5", user="ben")
    cluster.wait_for_job(with_gpu, "PENDING", "AssocGrpGRESMinutes")
    cluster.wait_for_job(cluster.sbatch("-A cpus -t 5", user="ben"), "RUNNING")
    for holder in ("cpus", "cpus/ben"):
        row = row_of(budgettop, holder, "-a")
        assert (row["state"], row["restriction"]) == ("restricted", "no GPUs")

    screen = console("-A", "cpus")
    screen.wait_for("No GPUs: its gres/gpu limit is spent")
    screen.keys("+")
    screen.wait_for("Raise the gres/gpu limit of cpus", "Tab switches to the budget of cpus")
    screen.keys("Tab")
    screen.wait_for("Tab switches to the gres/gpu limit of cpus, which is spent")
    screen.keys("Tab")
    screen.type("2h")
    screen.keys("Enter")
    screen.wait_for(f"will be released: {with_gpu}")
    screen.keys("y")
    cluster.wait_for_job(with_gpu, "RUNNING")
    assert cluster.limits("cpus") == {"billing": 900000, "gres/gpu": 120}


def test_subtree_adds_the_accounts_below(cluster, budgettop):
    cluster.sacctmgr("add account faculty GrpTRESMins=billing=1000")
    add_account(cluster, "below", "parent=faculty GrpTRESMins=billing=0")

    def holders(*flags):
        return budgettop("show", "-A", "faculty", "-Pn", "-o", "holder", *flags).stdout.split()

    assert holders() == ["faculty"]
    assert holders("--subtree", "-a") == ["faculty", "below", "below/ben"]
    budgettop("check", "-A", "faculty", status=0)
    assert "below 100%" in budgettop("check", "-A", "faculty", "--subtree", status=2).stdout
    assert 'holder="below"' not in budgettop("metrics", "-A", "faculty").stdout
    assert 'holder="below"' in budgettop("metrics", "-A", "faculty", "--subtree").stdout


def test_a_budget_past_its_end_says_that_nothing_stops_it(cluster, budgettop):
    budgettop.configure(f"{PRICES}[account chem]\nends = 2020-06-30\n")
    cluster.wait_for_job(cluster.sbatch("-A chem -t 5"), "RUNNING")
    row = row_of(budgettop, "chem", "--forecast")
    assert (row["state"], row["forecast"]) == ("ended", "ended")
    assert "period has ended" in budgettop("raise", "chem", "1", "--dry-run", status=0).stdout
    assert "2 ended" in budgettop("check", "-A", "chem", status=0).stdout


def test_the_controller_gets_both_limits_of_one_row(cluster, budgettop):
    add_account(cluster, "twice", qos_settings="")
    rows = [
        f"{holder},{tres}"
        for holder in ("twice", "qos:twice")
        for tres in ("cpu,7min", "billing,9min")
    ]
    budgettop.write("both.csv", "\n".join(["holder,tres,budget", *rows]))
    budgettop("apply", "both.csv", "--yes", status=0)
    shown = ("show", "-A", "twice,qos:twice", "-Pn", "-o", "GrpTRESMins")
    wait_for(lambda: budgettop(*shown).stdout.split() == ["cpu=7,billing=9"] * 2, "both limits")
    budgettop("undo", "--yes", status=0)
    assert cluster.limits("twice") == cluster.limits("qos:twice") == {}


@pytest.mark.parametrize("source", ["libslurm", "both"])
def test_the_lowest_safe_budget_allows_for_over_time_and_suspension(cluster, budgettop, source):
    add_account(cluster, source)
    budgettop.use(cluster, source)
    job = cluster.sbatch(f"-A {source} -p slack -n 10 -t 30", user="ben")
    cluster.wait_for_job(job, "RUNNING")

    def lowest():
        plan = budgettop("set", source, "0min", "--dry-run", "--json", status=0).json()
        return plan["lowest_safe_minutes"]

    assert 10 * (30 + 90) < lowest() < 10 * (30 + 90 + 5)
    cluster.scontrol(f"suspend {job}")
    cluster.wait_for_job(job, "SUSPENDED")
    assert lowest() is None


def test_a_job_that_waits_for_another_reason_may_be_doomed(cluster, budgettop):
    add_account(cluster, "short", "GrpTRESMins=billing=40")
    job = cluster.sbatch("-A short -n 4 -t 60 --hold", user="ben")
    answer = budgettop("why", job, "--json", status=0).json()
    assert (answer["cause"], answer["killed_after_seconds"]) == ("other", 600)
    assert "would be killed part-way, after about 10 min" in budgettop("why", job).stdout


def test_a_resized_job_keeps_what_it_has_cost(cluster, budgettop, console):
    budgettop.configure("[money]\ntres = billing\nprice = 3600\n")
    job = cluster.sbatch("-A pcdefault -N 2 -c 50 -t 60")
    cluster.wait_for_job(job, "RUNNING")

    def cost():
        answer = budgettop("why", job, "--json", status=0).json()
        return None if answer["cost_is_at_least"] else float(answer["cost_so_far"])

    before = wait_for(lambda: (so_far := cost()) >= 800 and so_far, "eight seconds of cost")
    cluster.scontrol(f"update job={job} NumNodes=1")
    assert wait_for(cost, "the database to learn of the resize") >= before

    def earlier_seconds():
        listing = cluster.run("sacct", "-nPXD", f"-j{job}", "-oElapsedRaw").stdout.split()
        return int(listing[0])

    at_most = budgettop("why", job, "--json").json()["cost_at_most"]
    assert float(at_most) == 50 * (3600 + earlier_seconds())
    screen = console(size=(160, 30))
    screen.wait_for("pcdefault")
    screen.keys("3")
    screen.wait_for(f"${float(at_most):,.2f}")
