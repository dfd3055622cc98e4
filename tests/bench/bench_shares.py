"""Memory and time for a large /shares from a real slurmrestd, beside a bare download of it.

Needs Slurm 23.11 or later (see tests/cluster/in-release), and 3 GB of memory for slurmrestd.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from harness import Budgettop, Cluster, wait_for
from harness.relay import NEWEST_API, Relay, Reply, Request, aim

GOAL_MB = 64
USERS_PER_ACCOUNT = 5


def download(cluster):
    path = f"/slurm/v0.0.{NEWEST_API[cluster.release]}/shares"
    headers = {"X-SLURM-USER-TOKEN": cluster.token()}
    request = Request("GET", path, headers, None, cluster.rest_url.removeprefix("http://"))
    began = time.monotonic()
    reply = request.forward()
    assert reply.status == 200, reply.body[-500:]
    return reply.body, time.monotonic() - began


def measure(cluster, budgettop, accounts):
    cluster.grow(accounts, USERS_PER_ACCOUNT)
    wait_for(lambda: cluster.run("sshare", "-nA", f"proj{accounts - 1}").stdout, "the accounts")
    body, bare_seconds = download(cluster)

    def show(url):
        aim(budgettop, cluster, url, "[slurm]\ntimeout = 120")
        return budgettop("show", "-a", "-P", status=0, memory_mb=10_000, timeout=300)

    live = show(cluster.rest_url)
    with Relay(cluster.rest_url) as relay:
        relay.answer = lambda request: Reply(200, body) if request.resource == "shares" else None
        replayed = show(relay.url)

    megabytes = len(body) / 1e6
    peak_mb = max(live.peak_mb, replayed.peak_mb)
    print(f"/shares: {megabytes:.0f} MB, {len(live.stdout.splitlines()) - 1} rows shown")
    print(f"bare download      {bare_seconds:6.2f} s")
    print(f"show -a -P         {live.seconds:6.2f} s  {live.seconds / bare_seconds:.2f} x")
    print(f"with it at hand    {replayed.seconds:6.2f} s  {megabytes / replayed.seconds:.0f} MB/s")
    print(f"memory, all processes {peak_mb:.0f} MB (goal: under {GOAL_MB})")
    return peak_mb < GOAL_MB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=2000)
    arguments, _ = parser.parse_known_args()
    cluster = Cluster.start(database_mb=512)
    try:
        if NEWEST_API[cluster.release] < 40:
            print(f"/shares: skipped, because Slurm {cluster.release} has none")
            return 0
        with tempfile.TemporaryDirectory() as folder:
            budgettop = Budgettop(Path(folder) / "run")
            return 0 if measure(cluster, budgettop, arguments.accounts) else 1
    finally:
        cluster.stop()


if __name__ == "__main__":
    sys.exit(main())
