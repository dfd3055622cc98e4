"""The Burn-down pane, the forecast and the estimate between ticks, against real Slurm."""

import datetime
import re
import time

import pytest
from harness import tool, wait_for
from harness.relay import need_history

SLURM_CONF_LINES = "PrivateData=usage"
PRICES = "[money]\ncurrency = USD\ntres = billing\nprice = 1\n"
DEMO = {"BUDGETTOP_DEMO": "seed=7,time=1798200000,speed=0"}
BRAILLE = re.compile("[\u2801-\u28ff]")


def brief_date(days_from_today):
    day = datetime.date.today() + datetime.timedelta(days=days_from_today)
    return f"{day.day} {day:%b}"


def open_burndown(screen, holder):
    screen.wait_for("Budgets", "BUDGET")
    screen.type(f"/{holder}")
    screen.keys("Enter", "2")
    return screen


def chart_rows(screen):
    """What lies right of the axis of values, from the top down."""
    return [row[0] for line in screen.splitlines() if (row := re.findall("[┤│](.*)", line))]


@pytest.fixture(scope="module")
def month(cluster):
    """Each of chem's two users has spent $8 on each of 30 days, and science has $1,600 left."""
    cluster.past()
    cluster.set_limits("science", "billing=96000")


@pytest.mark.releases
def test_the_first_launch_has_thirty_days(cluster, month, budgettop, console):
    budgettop.configure(PRICES)
    screen = open_burndown(console(), "chem").wait_for(
        f"$480.00 since {brief_date(-30)}",
        "$1,000,000.00 left",
        f"science, above it, runs out first: {brief_date(100)}",
        "$16.00 a day",
        re.compile(r"ana +\$240\.00 .* 50%"),
        re.compile(r"pi_chem +\$240\.00 .* 50%"),
    )
    # These jobs were never the controller's, so its counter is at zero.
    assert "Slurm's counter $0.00: a reset, or a UsageFactor" in " ".join(screen.split())
    rows = chart_rows(screen)
    assert all(BRAILLE.match(row, 20) for row in rows[2:]), "a budget hardly touched stays high"


@pytest.mark.releases
def test_a_large_screen_has_each_rows_thirty_days_and_its_chart(cluster, month, budgettop, console):
    budgettop.configure(PRICES)
    screen = console(size=(200, 50))
    shown = screen.wait_for("Left $1,600.00", f"Last 30 days $480.00  {'▆' * 30}", "30 DAYS")
    days = {
        name: marks for name, marks in re.findall(r"[▸▾] (\w+) .*  ([·▆]{30})(?: |$)", shown, re.M)
    }
    assert (days["science"], days["chem"], days["bio"]) == ("▆" * 30, "▆" * 30, "·" * 30)
    screen.type("/chem\n")
    screen.wait_for(
        f"$480.00 since {brief_date(-30)}",
        re.compile(r"ana +\$240\.00 .* 50%"),
        re.compile(r"This cluster +\$480\.00"),
        BRAILLE,
    )


def test_a_parent_falls_shows_its_accounts_and_drills_in(cluster, month, budgettop, console):
    budgettop.configure(PRICES)
    screen = open_burndown(console(), "science")
    screen.wait_for("$1,600.00 left", "$16.00 a day in the last 14 days")
    shown = screen.wait_for(f"runs out {brief_date(100)}", re.compile(r"chem +\$480\.00 .* 100%"))
    rows = chart_rows(shown)
    (today,) = [row.index("●") for row in rows if "●" in row]
    heights = [sum(bool(BRAILLE.match(row[x : x + 1])) for row in rows) for x in range(today)]
    assert heights == sorted(heights, reverse=True) and heights[0] > heights[-1] > 0
    assert "$0 ┤" in shown
    screen.keys("Right")
    screen.wait_for("$1,000,000.00 left", "pi_chem")
    screen.keys("z", "z", "z")
    screen.wait_for(f"$112.00 since {brief_date(-7)}")
    screen.keys("U")
    screen.wait_for("112.0 h since")
    screen.keys("Left", "Left")
    screen.wait_for("with no limit")


def zone_east_of_the_cluster(minutes):
    east = (time.localtime().tm_gmtoff // 60 + minutes + 720) % 1440 - 720
    return {"TZ": f"FAR{'-' if east > 0 else '+'}{abs(east) // 60}:{abs(east) % 60:02}"}


# Midnight there falls before, within and after the daily jobs, and within the cluster's first hour.
ZONE_MINUTES = [0, -300, -600, -660, 660, 570, 30, -30]


@pytest.mark.releases
@pytest.mark.parametrize("source", ["libslurm", "rest"])
def test_the_daily_burn_is_the_same_in_every_time_zone(cluster, month, budgettop, source):
    need_history(cluster, source)
    budgettop.use(cluster, source)
    budgettop.configure(PRICES)
    flags = ("show", "--forecast", "-aPn", "-A", "chem", "-o", "holder,tres,per_day")
    for minutes in ZONE_MINUTES:
        lines = budgettop(*flags, env=zone_east_of_the_cluster(minutes), status=0).stdout.split()
        assert {"chem|billing|16.00", "chem/ana|billing|8.00"} <= set(lines), minutes


@pytest.mark.parametrize("minutes", [660, -30])
def test_the_console_has_the_clusters_days(cluster, month, budgettop, console, minutes):
    budgettop.configure(PRICES)
    screen = open_burndown(console(env=zone_east_of_the_cluster(minutes)), "chem")
    screen.wait_for("$16.00 a day", "$480.00 since" if minutes == -30 else "$464.00 since")
    screen = console("--practice", env=zone_east_of_the_cluster(minutes))
    open_burndown(screen, "chem").wait_for("$16.00 a day")


def test_a_change_made_with_sacctmgr_is_marked(cluster, month, budgettop, console):
    budgettop.configure(PRICES + "safety = 0.5")
    cluster.set_limits("paid", "billing=6000")
    cluster.set_limits("paid", "billing=9000")
    open_burndown(console(), "paid").wait_for("+$100.00", "budget changed", "$150.00 left")


def test_hidden_usage_is_not_drawn(cluster, month, budgettop, console):
    budgettop.configure(PRICES)
    screen = open_burndown(console(user="pi_chem"), "chem").wait_for("hidden from you")
    assert not BRAILLE.search(screen) and "$0.00" not in screen


@pytest.mark.releases
def test_the_estimate_between_ticks_follows_the_clock(cluster, budgettop):
    """Slurm charges for time suspended, and sets 2^32 minutes aside for a job with no limit."""
    jobs = {
        "bio/ben": cluster.sbatch("-A bio -p thin -n 1 -t 30", user="ben"),
        "bio/pi_bio": cluster.sbatch("-A bio -p thin -n 2", user="pi_bio"),
        "pcdefault/ana": cluster.sbatch("-A pcdefault -p thin -n 3 -t 30"),
    }
    for job in jobs.values():
        cluster.wait_for_job(job, "RUNNING")
    cluster.scontrol(f"suspend {jobs['pcdefault/ana']}")
    starts = {holder: start_time(cluster, job) for holder, job in jobs.items()}
    estimated = set()

    def compare():
        for line in budgettop(*jobs, program=tool("live_usage"), status=0).stdout.splitlines():
            holder, now, counted, estimate = line.split()
            rate = 1000 * (1 + list(jobs).index(holder))
            if estimate != "none":
                expected = rate * (int(now) - starts[holder]) / 60
                assert abs(int(estimate) - expected) <= 1, line
                assert int(estimate) > int(counted)
                estimated.update([holder] if int(counted) else [])
        return estimated == set(jobs)

    wait_for(compare, lambda: f"estimates after a tick; so far for {estimated}", 180)
    cluster.cancel_jobs()


def start_time(cluster, job):
    text = cluster.run("squeue", "--noheader", f"--jobs={job}", "--format=%S").stdout
    return datetime.datetime.fromisoformat(text.strip()).timestamp()


def test_the_demo_has_pace_forecast_and_changes(console):
    screen = open_burndown(console("--demo", env=DEMO), "chem")
    text = screen.wait_for("over pace: runs out", "even pace", "+$4,000.00", "since 1 Jul")
    (left,) = re.findall(r"(\$[\d,.]+) left", text)
    assert any(left in row for row in chart_rows(text))
    for size in ((1, 1), (20, 8), (40, 12), (200, 60)):
        screen.resize(*size)
    screen.wait_for("$20,000", "tomas")


def test_the_chart_in_ascii(console):
    screen = open_burndown(console("--demo", "--ascii", env=DEMO), "chem")
    assert screen.wait_for("### left", "ooo forecast", "... even pace").isascii()


def test_the_jobs_pane_sorts_filters_and_narrows(console):
    screen = console("--demo", env=DEMO)
    screen.wait_for("BUDGET")
    screen.keys("3")
    screen.wait_for("All jobs", "HELD by qos:grant", "held by the gres/gpu limit of robotics")
    screen.keys(">", "g")
    dearest = re.compile(r"AN HOUR↓.*\n.*priya")
    screen.wait_for(dearest)
    screen.keys("v", "v")
    assert "running" not in screen.wait_for("Held jobs")
    screen.type("/nadia")
    screen.keys("Enter")
    screen.wait_for("2 held by a budget", "medicine, above genomics")
    screen.keys("Enter")
    screen.wait_for("WHO SPENT IT", "imaging")
