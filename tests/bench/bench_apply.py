"""A 500-row budget file on a real cluster, beside one sacctmgr command for each row."""

import sys
import tempfile
import time
from pathlib import Path

from harness import Budgettop, Cluster
from harness.changes import CENTS, changes_only

ROWS = 500
SAMPLE_ROWS = 20
GOAL_SECONDS = 10


def measure(cluster, budgettop):
    cluster.grow(ROWS, 2)
    budgettop.use(cluster)
    budgettop.configure(CENTS)
    path = budgettop.write(
        "budgets.csv", "account,budget\n" + "".join(f"proj{n},{n + 1}\n" for n in range(ROWS))
    )
    preview = budgettop("apply", path, "--dry-run", status=0)
    with changes_only(cluster, {(f"proj{n}", "cpu"): 100 * (n + 1) for n in range(ROWS)}):
        applied = budgettop("apply", path, "--yes", status=0)

    began = time.monotonic()
    for n in range(SAMPLE_ROWS):
        cluster.sacctmgr(f"modify account proj{n} set GrpTRESMins=cpu={n + 1}")
    by_hand = (time.monotonic() - began) * ROWS / SAMPLE_ROWS

    print(f"{ROWS} budgets, Slurm {cluster.release} (goal: under {GOAL_SECONDS} s)")
    print(f"sacctmgr, row by row {by_hand:6.2f} s  (from {SAMPLE_ROWS} rows)")
    print(f"apply --dry-run      {preview.seconds:6.2f} s")
    print(f"apply --yes          {applied.seconds:6.2f} s  {applied.seconds / by_hand:.3f} x")
    return applied.seconds < GOAL_SECONDS


def main():
    cluster = Cluster.start()
    try:
        with tempfile.TemporaryDirectory() as folder:
            return 0 if measure(cluster, Budgettop(Path(folder) / "run")) else 1
    finally:
        cluster.stop()


if __name__ == "__main__":
    sys.exit(main())
