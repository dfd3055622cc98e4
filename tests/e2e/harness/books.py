"""What the tests of the books share."""

import datetime
import re
import time
from decimal import Decimal

from .changes import CENTS
from cluster.waiting import wait_for

# A job of 60 CPUs costs a cent a second.
BOOKS = f"{CENTS}timezone = UTC\n"
BIG_JOB = "-n 60 -t 10"
DAY_SECONDS = 86400


def add_account(cluster, name, parent="root", users=("ana",)):
    cluster.sacctmgr(f"add account {name} parent={parent}")
    for user in users:
        cluster.sacctmgr(f"add user {user} account={name}")


def in_seconds(seconds):
    moment = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(seconds=seconds)
    return moment.strftime("%Y-%m-%dT%H:%M:%S")


def today():
    return in_seconds(0)[:10]


def budget(budgettop, holder, **options):
    rows = budgettop("show", "-a", "--json", status=0, **options).json()["budgets"]
    return next(row for row in rows if row["holder"] == holder)


def figures(budgettop, holder):
    row = budget(budgettop, holder)
    return tuple(Decimal(row[key]) for key in ("budget", "spent", "left"))


def grants(budgettop, holder, **options):
    rows = budgettop("grant", holder, "--json", status=0, **options).json()["grants"]
    return {row["name"]: row for row in rows}


def bring_forward(budgettop, holder, name, flag):
    """Moves a grant's --starts or --ends to a moment just ahead, and waits until it is due."""
    for seconds in (3, 12, 48):
        done = budgettop("grant", "change", holder, name, flag, in_seconds(seconds), "--json", "-y")
        if done.returncode == 0 and not done.json()["changes"]:
            return wait_for(lambda: budget(budgettop, holder)["due"], f"{name} to be due")
        # On a busy machine the moment had come already: an end is refused, and a start is made.
        if done.returncode == 0:
            budgettop("undo", "-y", status=0)
    raise AssertionError(f"{name} could not be given a date ahead")


def recorded_seconds(cluster, job, state="COMPLETED"):
    """Waits for the whole record: the end of a short job can reach slurmdbd before its start."""

    def recorded():
        shown = cluster.run("sacct", "-XnP", "-j", job, "-o", "state,eligible,elapsedraw").stdout
        fields = shown.split("|")
        return fields[0] == state and fields[1][0].isdigit() and int(fields[2])

    cluster.wait_for_job(job, state)
    return wait_for(recorded, f"the record of job {job}")


def run_job(cluster, account, options="", script="sleep 3", state="COMPLETED"):
    """Runs a job to its end, until it is in the counter and in the database. Gives id and cost."""
    before = cluster.usage(account).get("cpu", 0)
    job = cluster.sbatch(f"-A {account} {BIG_JOB} {options}", user="ana", script=script)
    seconds = recorded_seconds(cluster, job, state)
    wait_for(lambda: cluster.usage(account).get("cpu", 0) >= before + seconds, "the job's usage")
    return job, Decimal(seconds) / 100


def move_to_last_month(budgettop, account, *clusters):
    """As if all so far had happened on its 10th day. Gives that day."""
    this_day = datetime.date.fromisoformat(today())
    day = (this_day.replace(day=1) - datetime.timedelta(days=1)).replace(day=10)
    seconds = (this_day - day).days * DAY_SECONDS
    times = ", ".join(f"time_{t} = time_{t} - {seconds}" for t in ("submit", "eligible", "start"))
    for cluster in clusters:
        cluster.sql(
            f"update {cluster.name}_job_table set {times}, time_end = time_end - {seconds}"
            f" where account like '{account}'"
        )

    def earlier(match):
        is_recent = abs(int(match[0]) - time.time()) < 2 * DAY_SECONDS
        return str(int(match[0]) - seconds * is_recent)

    if budgettop.journal.exists():
        budgettop.journal.write_text(re.sub(r"\b\d{10}\b", earlier, budgettop.journal.read_text()))
        budgettop.journal.with_name("journal.jsonl.index").unlink()
    return day
