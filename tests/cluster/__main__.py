"""A test cluster for use by hand: tests/cluster/ctl --help."""

import argparse
import os
import sys
from pathlib import Path

from .daemons import DAEMONS
from .slurm import Cluster

DESCRIPTION = """A throwaway Slurm cluster. Start one with: eval "$(tests/cluster/ctl up)".
That sets SLURM_CONF, REST_URL, and TEST_CLUSTER, which names the cluster to the other commands."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="ctl", description=DESCRIPTION)
    parser.add_argument("-C", dest="folder", default=os.environ.get("TEST_CLUSTER"))
    add = parser.add_subparsers(dest="action", required=True).add_parser
    up = add("up", help="start a cluster that lasts until `down`, and print its variables")
    up.add_argument("conf", nargs="*", help="lines for slurm.conf")
    up.add_argument("--database-mb", type=int, default=32, help="MariaDB's buffer pool")
    beside = add("beside", help="start another cluster on this one's slurmdbd, as `up` does")
    beside.add_argument("name")
    beside.add_argument("conf", nargs="*", help="lines for its slurm.conf")
    add("down", help="stop the cluster and remove its folder")
    add("env", help="print the variables again")
    run = add("run", help="run a command against the cluster")
    run.add_argument("--user", default="root")
    run.add_argument("command", nargs=argparse.REMAINDER)
    token = add("token", help="print a token for slurmrestd")
    token.add_argument("user", nargs="?", default="root")
    token.add_argument("lifespan", nargs="?", type=int, default=86400)
    grow = add("grow", help="add many accounts, each with some users")
    grow.add_argument("accounts", type=int)
    grow.add_argument("users", type=int)
    add("past", help="give chem 30 days of finished jobs")
    add("sql", help="query the database").add_argument("statements")
    for action in ("pid", "log", "pause", "resume", "kill", "restart"):
        add(action, help=f"{action} DAEMON").add_argument("daemon", choices=DAEMONS)

    arguments = parser.parse_args()
    if os.geteuid() != 0:
        parser.error("the cluster runs jobs as several users, so it needs root")
    if arguments.action != "up" and not Path(arguments.folder or "/", "cluster.json").exists():
        parser.error("neither -C nor TEST_CLUSTER names a running cluster")
    return arguments


def print_variables(cluster: Cluster) -> None:
    print(f"export TEST_CLUSTER={cluster.folder} SLURM_CONF={cluster.slurm_conf}", end=" ")
    print(f"REST_URL={cluster.rest_url}")


def main() -> int:
    arguments = vars(parse_arguments())
    action, folder = arguments.pop("action"), arguments.pop("folder")
    if action == "up":
        conf = "\n".join(arguments["conf"])
        print_variables(Cluster.start(conf, database_mb=arguments["database_mb"], detached=True))
        return 0

    cluster = Cluster(Path(folder))
    if action == "beside":
        conf = "\n".join(arguments["conf"])
        print_variables(Cluster.start(conf, detached=True, name=arguments["name"], beside=cluster))
    elif action == "env":
        print_variables(cluster)
    elif action == "down":
        cluster.stop()
    elif action == "run":
        done = cluster.run(*arguments["command"], user=arguments["user"], check=False)
        sys.stdout.write(done.stdout)
        sys.stderr.write(done.stderr)
        return done.returncode
    elif action == "sql":
        for row in cluster.sql(arguments["statements"]):
            print(*row, sep="\t")
    elif (result := getattr(cluster, action)(**arguments)) is not None:
        print(result)
    return 0


if __name__ == "__main__":
    sys.exit(main())
