"""The source's own calls, through tests/tools/ask_source."""

from .program import tool

ACCOUNTS, USERS, JOBS, PARTITIONS, NODES, POLICY, VIEWER = (1 << bit for bit in range(7))
EVERYTHING = (1 << 7) - 1
UNLIMITED = str(2**64 - 1)


def ask(budgettop, *words, status=0, **options):
    return budgettop(*words, program=tool("ask_source"), status=status, **options)


def read(budgettop, parts=EVERYTHING, accounts="", users="", **options):
    """A snapshot, with its holders by name. A field that has its blank value is left out."""
    snapshot = ask(budgettop, "read", parts, accounts, users, **options).json()
    snapshot["holders"] = {_name(row): row for row in snapshot["holders"]}
    return snapshot


def counters(holder, field):
    return {row["tres"]: int(row[field]) for row in holder.get("counters", []) if field in row}


def counts(tres_list):
    return {row["tres"]: int(row.get("count", 0)) for row in tres_list}


def _name(row):
    if "qos" in row:
        return f"qos:{row['qos']}"
    return "/".join(row[part] for part in ("account", "user", "partition") if part in row)
