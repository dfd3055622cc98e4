"""The console on two real controllers that share a slurmdbd."""

import json
import re

import pytest

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = "MessageTimeout=2"
PRICES = "[money]\ntres = cpu\nprice = 0.60\n[money east]\nprice = 1.20\n[slurm]\npoll = 1\n"


def row(*cells):
    return re.compile(" +".join(map(re.escape, cells)))


@pytest.fixture(autouse=True)
def budgets(budgettop, cluster, east):
    budgettop.configure(PRICES)
    cluster.set_limits("bio", "cpu=100000")
    east.set_limits("bio", "cpu=3000")


def test_a_raise_goes_to_the_cluster_in_view_alone(cluster, east, budgettop, console):
    screen = console("-M", "all")
    screen.wait_for("All clusters", row("bio", "lab", "$1,000.00"), row("bio", "east", "$60.00"))
    screen.keys("Down", "Enter")
    screen.wait_for(re.compile(r"\A east "), "── bio ─", "Budget $60.00")
    before = cluster.dump()
    screen.type("+40\n")
    screen.wait_for("Raise bio on east")
    screen.confirm()
    screen.wait_for("Budget $100.00")
    assert east.limits("bio") == {"cpu": 5000} and cluster.dump() == before

    screen.type(" M")
    screen.wait_for(re.compile(r"\A lab "), "Cluster: lab", lambda shown: "●" not in shown)
    screen.type("u")
    assert "y Apply" not in screen.wait_for(re.compile("(?i)nothing to undo|no change"))


def test_a_paused_cluster_is_stale_and_delays_no_other(cluster, east, budgettop, console):
    screen = console("-M", "east,lab")
    screen.wait_for(row("bio", "east", "$60.00"), row("bio", "lab", "$1,000.00"))
    with east.paused("slurmctld"):
        screen.wait_for(re.compile(r"east .* STALE \d+ s"), re.compile(r"bio +east .* STALE"))
        cluster.sbatch("-A bio -n 4 -t 10", user="ben")
        screen.wait_for(re.compile(r"bio +lab .* 0% +1\b"), "east: slurmctld")
        screen.type("MM/bio\n")
        screen.wait_for(re.compile(r"\A lab "), "Jobs 1 running")

        late = console("-M", "east,lab")
        late.wait_for(row("bio", "lab", "$1,000.00"), row("east", "NO ANSWER"))
    late.wait_for(row("bio", "east", "$60.00"), lambda shown: "NO ANSWER" not in shown)
    cluster.cancel_jobs()


def test_a_recording_follows_the_cluster_in_view(cluster, east, budgettop, console):
    screen = console("-M", "all", "--record", "two.jsonl")
    screen.wait_for(row("bio", "east", "$60.00"), row("bio", "lab", "$1,000.00"))
    screen.type("MM/bio\n")
    screen.wait_for("Budget $60.00")
    screen.type("q")
    assert screen.exit_status() == 0
    cast = budgettop("export", "--cast", "two.jsonl", status=0).stdout
    shown = "".join(json.loads(line)[2] for line in cast.splitlines()[1:])
    assert "is not recorded" in shown and "$60.00" in shown
    assert "east" not in budgettop("export", "--anonymise", "two.jsonl", status=0).stdout
