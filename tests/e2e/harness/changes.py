"""What the tests of changes share."""

import contextlib
import json

from cluster.slurm import parse_tres

# One cpu-minute is one cent, so that limits can be read as money.
CENTS = "[money]\ncurrency = USD\ntres = cpu\nprice = 0.60\n"


def records(budgettop):
    """The journal's lines, parsed."""
    if not budgettop.journal.exists():
        return []
    return [json.loads(line) for line in budgettop.journal.read_text().splitlines()]


def log(budgettop, *args, **options):
    return budgettop("log", "--json", *args, status=0, **options).json()["entries"]


def _rows(cluster, table):
    columns = [name for name, *_ in cluster.sql(f"describe {table}")]
    return [dict(zip(columns, row)) for row in cluster.sql(f"select * from {table}")]


def _settings(cluster):
    """Every column of every association and QOS in Slurm's database, with limits by TRES."""
    tres = {
        number: "/".join(filter(None, name))
        for number, *name in cluster.sql("select id, type, name from tres_table")
    }
    holders = {f"qos:{row['name']}": row for row in _rows(cluster, "qos_table")}
    for row in _rows(cluster, "lab_assoc_table"):
        holders["/".join(filter(None, (row["acct"], row["user"], row["partition"])))] = row
    flat = {}
    for holder, row in holders.items():
        del row["mod_time"]
        limits = parse_tres(row.pop("grp_tres_mins"))
        flat.update({(holder, tres[number]): minutes for number, minutes in limits.items()})
        flat.update({(holder, column): value for column, value in row.items()})
    return flat


@contextlib.contextmanager
def changes_only(cluster, expected):
    """Every setting of every holder is as before, but for {(holder, tres): minutes or None}."""
    before = _settings(cluster)
    yield
    after = _settings(cluster)
    changed = {
        key: after.get(key) for key in {*before, *after} if before.get(key) != after.get(key)
    }
    assert changed == expected
