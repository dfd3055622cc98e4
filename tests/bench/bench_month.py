"""jobs and close over a month of many jobs, beside sacct over the same jobs.

BENCH_JOBS=100000 make bench BENCH=month BENCH_ARGS="--accounts 500"
"""

import argparse
import datetime
import os
import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from bench_books import month_start, report
from cluster.bulk import many_jobs
from harness import Budgettop, Cluster, processes

# A billing-second is a hundredth of a cent.
CONFIGURATION = "[money]\ncurrency = USD\ntres = billing\nprice = 0.36\ntimezone = UTC\n"
USERS = 5
MOST_MB = 150


def timed(process):
    """Seconds until it ends, and the most memory that it and its children had."""
    began, peak_mb = time.monotonic(), 0.0
    while True:
        peak_mb = max(peak_mb, processes.peak_mb(process.pid))
        try:
            assert process.wait(0.05) == 0, f"{process.args} failed"
            return time.monotonic() - began, peak_mb
        except subprocess.TimeoutExpired:
            pass


def count_lines(path):
    with path.open() as file:
        return sum(1 for _ in file)


def measure(cluster, folder, accounts, jobs):
    now = int(time.time())
    starts, ends = month_start(now, 1), month_start(now, 0)
    first, last = (
        datetime.datetime.fromtimestamp(moment, datetime.timezone.utc).date().isoformat()
        for moment in (starts, ends - 1)
    )
    cluster.grow(accounts, USERS)
    billed_seconds = many_jobs(cluster, jobs, starts, ends)
    budgettop = Budgettop(folder)
    budgettop.use(cluster)
    budgettop.configure(CONFIGURATION)
    budgettop("sync", "--yes", status=0, timeout=600)
    output = folder / "output"

    def sacct():
        command = ["sacct", "-aX", "-P", "-S", first, "-E", f"{last}T23:59:59"]
        with output.open("w") as file:
            env = {**cluster.env, "PATH": os.environ["PATH"], "TZ": "UTC"}
            figures = timed(subprocess.Popen(command, stdout=file, env=env))
        assert count_lines(output) == jobs + 1
        return figures

    def ours(*args):
        with output.open("w") as file:
            return timed(budgettop.start(*args, stdout=file, stderr=None))

    print(f"{accounts} accounts, {jobs} jobs in {first[:7]}, Slurm {cluster.release}")
    before = sacct()
    listing = ["jobs", "--from", first, "--to", last]
    runs = [("jobs -P", 1, ours(*listing, "-P"))]
    assert count_lines(output) == jobs + 1
    runs.append(("jobs --sort cost", 1, ours(*listing, "--sort", "cost")))
    total = Decimal(billed_seconds).scaleb(-4).quantize(Decimal("0.01"), "ROUND_HALF_UP")
    assert output.read_text().endswith(f" cost ${total:,}.\n")
    runs.append(("close", 2, ours("close", first[:7], "--output", folder / "closed", "--yes")))

    # The faster of two, so that a cold database does not flatter us.
    sacct_seconds, sacct_mb = min(before, sacct())
    report("sacct -aX -P", sacct_seconds, "s", beside=f"{sacct_mb:.0f} MB")
    met = []
    for what, goal, (seconds, peak_mb) in runs:
        met += [
            report(f"{what} / sacct", seconds / sacct_seconds, "x", goal, f"{seconds:.1f} s"),
            report(f"{what}, with its children", peak_mb, "MB", MOST_MB),
        ]
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=2000)
    parser.add_argument("--jobs", type=int, default=int(os.environ.get("BENCH_JOBS", 1000000)))
    options = parser.parse_args()
    cluster = Cluster.start(database_mb=1024)
    try:
        with tempfile.TemporaryDirectory() as folder:
            return 0 if measure(cluster, Path(folder), options.accounts, options.jobs) else 1
    finally:
        cluster.stop()


if __name__ == "__main__":
    sys.exit(main())
