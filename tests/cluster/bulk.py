"""Data that would take Slurm too long to make, written straight into its database."""

import datetime
import pwd
import signal
import time
from typing import Iterator, Mapping, Sequence

from .daemons import Daemons

ACCOUNTS_PER_DEPARTMENT = 50
PAST_DAYS = 30
JOBS_AT_ONCE = 50000
# SLURMDB_JOB_FLAG_SCHED. Every job that ran has such a flag, and queries can filter by it.
STARTED_BY_SCHEDULER = 4

Row = dict[str, object]


def _insert(cluster: Daemons, table: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Insert rows, leaving out the columns that this release does not have."""
    if not rows:
        return
    columns = [name for name, *_ in cluster.sql(f"describe {table}") if name in rows[0]]
    names = ",".join(f"`{name}`" for name in columns)
    values = ",".join("(" + ",".join(repr(row[name]) for name in columns) + ")" for row in rows)
    cluster.sql(f"insert into {table} ({names}) values {values}")


class _Tree:
    """New associations under root, numbered for both of Slurm's ways to store a tree: nested
    sets (lft, rgt) up to 23.02, and paths (lineage, id_parent) since."""

    def __init__(self, root_id: int, last_id: int, edge: int) -> None:
        self.root: Row = {"acct": "root", "id_assoc": root_id, "lineage": "/"}
        self.rows: list[Row] = []
        self.edge = edge
        self._last_id = last_id

    def add(self, parent: Row, names: Sequence[str], users: bool = False) -> Iterator[Row]:
        """Yield a new row for each name; what is added meanwhile lies within that row."""
        for name in names:
            self._last_id += 1
            row: Row = {
                "id_assoc": self._last_id,
                "id_parent": parent["id_assoc"],
                "acct": parent["acct"] if users else name,
                "user": name if users else "",
                "parent_acct": "" if users else parent["acct"],
                "lineage": f"{parent['lineage']}{'0-' if users else ''}{name}/",
                "is_def": int(users and parent["acct"] == "proj0"),
                "grp_tres_mins": "",
                "creation_time": int(time.time()),
                "lft": self.edge,
            }
            self.rows.append(row)
            self.edge += 1
            yield row
            row["rgt"] = self.edge
            self.edge += 1


def grow(cluster: Daemons, accounts: int, users: int) -> None:
    """Up to `accounts` in all. It can grow again if its last department is full."""
    table = f"{cluster.name}_assoc_table"
    is_root = "acct = 'root' and user = ''"
    nested = cluster.release < "23.11"
    ((root_id, edge),) = cluster.sql(
        f"select id_assoc, {'rgt' if nested else 0} from {table} where {is_root}"
    )
    ((last_id,),) = cluster.sql(f"select max(id_assoc) from {table}")
    ((grown,),) = cluster.sql("select count(*) from acct_table where name like 'proj%'")
    assert int(grown) % ACCOUNTS_PER_DEPARTMENT == 0, "the last department is not full"
    tree = _Tree(int(root_id), int(last_id), int(edge))
    user_names = [f"u{index}" for index in range(users)]
    firsts = range(int(grown), accounts, ACCOUNTS_PER_DEPARTMENT)
    departments = [f"dept{first // ACCOUNTS_PER_DEPARTMENT}" for first in firsts]
    for index, department in enumerate(tree.add(tree.root, departments)):
        numbers = range(firsts[index], accounts)[:ACCOUNTS_PER_DEPARTMENT]
        for offset, project in enumerate(tree.add(department, [f"proj{n}" for n in numbers])):
            project["grp_tres_mins"] = f"5={100000 + numbers[offset]}"
            list(tree.add(project, user_names, users=True))

    for daemon in ("slurmctld", "slurmdbd"):
        cluster.kill(daemon, signal.SIGTERM)
    now = int(time.time())
    new_accounts = [
        {"creation_time": now, "name": row["acct"], "description": "", "organization": ""}
        for row in tree.rows
        if not row["user"]
    ]
    _insert(cluster, "acct_table", new_accounts)
    new_users = [{"creation_time": now, "name": name} for name in user_names if grown == "0"]
    _insert(cluster, "user_table", new_users)
    _insert(cluster, table, tree.rows)
    if nested:
        cluster.sql(f"update {table} set rgt = {tree.edge} where {is_root}")
    for daemon in ("slurmdbd", "slurmctld"):
        cluster.restart(daemon)


def daily_usage(cluster: Daemons, accounts: int) -> None:
    """A month of the database's daily sums, for two users of each of the first `accounts` of
    grow(). The busiest would spend its limit in ten days."""
    midnight = datetime.datetime.combine(datetime.date.today(), datetime.time())
    days = " union ".join(
        f"select {int((midnight - datetime.timedelta(days=ago)).timestamp())} as starts"
        for ago in range(1, PAST_DAYS + 1)
    )
    cluster.sql(
        f"insert ignore into {cluster.name}_assoc_usage_day_table"
        " (creation_time, id, id_tres, time_start, alloc_secs)"
        " select starts, id_assoc, tres.id, starts, 3000 * (1 + id_assoc % 97) + starts % 7919"
        f" from {cluster.name}_assoc_table, ({days}) as days, tres_table as tres"
        f" where acct like 'proj%' and substring(acct, 5) + 0 < {accounts} and user in ('u0', 'u1')"
        " and tres.type in ('cpu', 'mem', 'node', 'billing')"
    )


def _finished_job(job_id: int, association: str, user: str, start: int) -> Row:
    tres = "1=4,2=4096,4=1,5=4"
    entry = pwd.getpwnam(user)
    return {
        **dict.fromkeys(("time_submit", "time_eligible", "time_start"), start),
        **dict.fromkeys(("id_resv", "id_wckey", "het_job_id", "state_reason_prev"), 0),
        **{"id_job": job_id, "job_name": "past", "state": 3, "time_end": start + 2 * 3600},
        **{"id_assoc": association, "account": "chem", "id_qos": 1, "priority": 1},
        **{"id_user": entry.pw_uid, "id_group": entry.pw_gid, "het_job_offset": 2**32 - 2},
        **{"partition": "compute", "nodelist": "hpc1", "nodes_alloc": 1, "cpus_req": 4},
        **{"tres_alloc": tres, "tres_req": tres, "flags": STARTED_BY_SCHEDULER},
    }


def past(cluster: Daemons) -> None:
    ten_today = datetime.datetime.combine(datetime.date.today(), datetime.time(10))
    days = [ten_today - datetime.timedelta(days=ago) for ago in range(1, PAST_DAYS + 2)]
    members = cluster.sql(
        f"select id_assoc, user from {cluster.name}_assoc_table"
        " where acct = 'chem' and user != '' and `partition` = '' and not deleted"
    )
    jobs = [
        _finished_job(1000000 + 100 * int(member) + index, member, user, int(day.timestamp()))
        for member, user in members
        for index, day in enumerate(days[:PAST_DAYS])
    ]
    _insert(cluster, f"{cluster.name}_job_table", jobs)
    # A rollup counts no more than the cluster had, so the cluster must be older than its jobs.
    founded = int(days[-1].timestamp()) - 86400
    cluster.sql(
        f"update {cluster.name}_event_table set time_start = {founded}"
        " where node_name = '' and time_end = 0"
    )
    cluster.run("sacctmgr", "--immediate", "rollup", days[-1].date().isoformat())


def many_jobs(cluster: Daemons, count: int, starts: int, ends: int, accounts: str = "proj%") -> int:
    """Jobs of up to two hours for the users of the accounts that are like `accounts`, evenly from
    `starts` to `ends`, on a thousand nodes. Returns their billing-seconds."""
    table = f"{cluster.name}_job_table"
    members = f"{cluster.name}_assoc_table where acct like '{accounts}' and user != ''"
    ((member_count,),) = cluster.sql(f"select count(*) from {members}")
    start = f"{starts} + seq * {ends - starts - 2 * 3600} div {count}"
    cpus = "(1 << seq % 7)"
    tres = f"concat('1=', {cpus}, ',2=', {cpus} * 2048, ',4=1,5=', {cpus})"
    node = "concat('node', seq * 7 % 1000)"
    values = {
        **{name: repr(value) for name, value in _finished_job(0, "", "root", 0).items()},
        **dict.fromkeys(("time_submit", "time_eligible", "time_start"), start),
        **{"time_end": f"{start} + 1 + seq * 7919 % 7000", "timelimit": "120"},
        **{"id_job": "1000000 + seq", "id_assoc": "member.id_assoc", "account": "member.acct"},
        **{"state": "if(seq % 19, 3, 5)", "tres_alloc": tres, "tres_req": tres, "cpus_req": cpus},
        "partition": "if(seq % 11, 'compute', 'thin')",
        "nodelist": f"if(seq % 9, {node}, concat({node}, ',node', seq % 997))",
    }
    columns = [name for name, *_ in cluster.sql(f"describe {table}") if name in values]
    cluster.sql(
        "create temporary table member (place int primary key) select id_assoc, acct,"
        f" row_number() over (order by id_assoc) - 1 as place from {members};"
        + "".join(
            f"insert into {table} ({','.join(f'`{name}`' for name in columns)})"
            f" select {','.join(values[name] for name in columns)}"
            f" from seq_{first}_to_{min(first + JOBS_AT_ONCE, count) - 1}"
            f" straight_join member on place = seq * 31 % {member_count};"
            for first in range(0, count, JOBS_AT_ONCE)
        )
        + f"analyze table {table}"
    )
    ((seconds,),) = cluster.sql(
        f"select sum(cpus_req * (time_end - time_start)) from {table} where id_job >= 1000000"
    )
    return int(seconds)
