"""Commands on a cluster whose journal has years of books, beside the same without them.

make bench BENCH=books BENCH_ARGS="--accounts 500 --years 1"
"""

import argparse
import datetime
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import Budgettop, Cluster

# A billing-minute is a cent.
CONFIGURATION = "[money]\ncurrency = USD\ntres = billing\nprice = 0.60\ntimezone = UTC\n"
RATE = {"tres": "billing", "currency": "USD", "price": "0.6"}
ALLOWANCE_CENTS = 200000
DAY = 86400
ROUNDS = 15
JOURNAL_MAX_MB = 4096


def money(cents):
    return f"{cents // 100}.{cents % 100:02}"


def month_start(now, months_back):
    today = datetime.datetime.fromtimestamp(now, datetime.timezone.utc)
    year, month = divmod(today.year * 12 + today.month - 1 - months_back, 12)
    return int(datetime.datetime(year, month + 1, 1, tzinfo=datetime.timezone.utc).timestamp())


class History:
    """Writes what sync would have, for accounts that each have a monthly allowance."""

    def __init__(self, file, accounts):
        self.file, self.entry = file, 0
        self.holders = [f"proj{number}" for number in range(accounts)]
        self.used = self.limit = self.left = 0

    def add(self, when, action, postings, changes=()):
        self.entry += 1
        head = {"version": 2, "record": "intent", "entry": self.entry, "time": when}
        intent = {"cluster": "lab", "user": "root", "host": "head", "action": action, "reason": ""}
        intent.update(changes=changes, posted=when, postings=postings)
        for line in ({**head, **intent}, {**head, "record": "outcome", "outcome": "applied"}):
            print(json.dumps(line, separators=(",", ":")), file=self.file)

    def to_each(self, *postings):
        return [{**posting, "holder": holder} for holder in self.holders for posting in postings]

    def open(self, starts, ends):
        """Books with a full allowance, and no usage."""
        period = {"grant": "monthly", "period_starts": starts, "period_ends": ends}
        self.used, self.limit, self.left = 0, ALLOWANCE_CENTS, ALLOWANCE_CENTS
        terms = {"award": money(ALLOWANCE_CENTS), "every": "month", "starts": starts}
        return self.to_each(
            {"kind": "open", "text": "dept0", **RATE},
            {"kind": "terms", **terms, **period},
            {"kind": "start", **period},
            {"kind": "limit", "limit": self.limit},
        )

    def read(self, when):
        self.used, self.left = self.used + 1234, self.left - 1234
        readings = self.to_each({"due": True, "used": self.used})
        self.add(when, "sync", [*readings, {"kind": "sync", "holder": "root", "due": True}])

    def renew(self, starts, ends):
        grant = {"grant": "monthly", "due": True}
        old_limit, self.limit = self.limit, self.used + ALLOWANCE_CENTS
        postings = self.to_each(
            {"kind": "end", "amount": money(self.left), "period_ends": starts, **grant},
            {"kind": "lapse", "amount": money(self.left), **grant},
            {"kind": "start", "period_starts": starts, "period_ends": ends, **grant},
            {"kind": "limit", "limit": self.limit},
        )
        change = {"kind": "limit", "old_minutes": old_limit, "new_minutes": self.limit}
        self.add(starts, "sync", postings, self.to_each({**change, "safety": "1", **RATE}))
        self.left = ALLOWANCE_CENTS

    def meet_the_cluster(self, starts, ends):
        """The cluster has no usage and the limits of grow(). The allowances are due for renewal."""
        postings = self.open(starts, ends)
        for number, holder in enumerate(self.holders):
            limit = 100000 + number
            spent = money(ALLOWANCE_CENTS - limit)
            postings += [
                {"kind": "counter", "holder": holder, "text": f"dept{number // 50}"},
                {"kind": "charge", "holder": holder, "grant": "monthly", "amount": spent},
                {"kind": "limit", "holder": holder, "limit": limit},
            ]
        self.add(ends - 1, "grant", postings)


def write_history(path, accounts, months, now):
    with path.open("w") as file:
        history = History(file, accounts)
        starts = month_start(now, months + 1)
        history.add(starts, "grant", history.open(starts, month_start(now, months)))
        for back in range(months, 0, -1):
            starts, ends = month_start(now, back), month_start(now, back - 1)
            history.renew(starts, ends)
            for day in range(starts + 60, ends, DAY):
                history.read(day)
        history.meet_the_cluster(month_start(now, 1), month_start(now, 0))
    path.chmod(0o660)


def medians(*runs):
    """Takes turns, so that all meet the same load."""
    rounds = [[run().seconds for run in runs] for _ in range(ROUNDS)]
    return [statistics.median(seconds) for seconds in zip(*rounds)]


def report(what, figure, unit, goal=None, beside=""):
    is_met = goal is None or figure <= goal
    verdict = "" if goal is None else f"{'ok' if is_met else 'MISSED':6} goal {goal:g}"
    print(f"  {what:38} {figure:8.2f} {unit:3} {verdict:17} {beside}".rstrip(), flush=True)
    return is_met


def compare(what, goal, ours, theirs, *args):
    times = medians(*(lambda site=site: site(*args, status=0) for site in (ours, theirs)))
    beside = ", ".join(f"{1000 * seconds:.0f} ms" for seconds in times)
    return report(what, times[0] / times[1], "x", goal, beside)


def measure(cluster, folder, accounts, years):
    now = int(time.time())
    cluster.grow(accounts, 1)
    empty, young, old = sites = [Budgettop(folder / name) for name in ("empty", "young", "old")]
    for site in sites:
        site.use(cluster)
        site.configure(CONFIGURATION)
    write_history(young.journal, accounts, 1, now)
    write_history(old.journal, accounts, 12 * years, now)
    ten_years_mb = old.journal.stat().st_size / 2**20 * 10 / years

    print(f"{accounts} accounts, {years} years of daily readings, Slurm {cluster.release}")
    young("show", status=0)
    built = old("show", status=0, timeout=600)
    report("building the index", built.seconds, "s")
    month = [
        time.strftime("%Y-%m-%d", time.gmtime(day))
        for day in (month_start(now, 1), month_start(now, 0) - 1)
    ]
    log = ["log", "--from", month[0], "--to", month[1]]
    met = [
        report("the journal after ten years", ten_years_mb, "MB", JOURNAL_MAX_MB),
        compare("log for a month / on a young journal", 1.2, old, young, *log),
    ]

    renewal = old("sync", "--yes", status=0, timeout=600)
    assert cluster.limits(f"proj{accounts - 1}") == {"billing": ALLOWANCE_CENTS}, renewal.stdout
    length = old.journal.stat().st_size
    (idle,) = medians(lambda: old("sync", "--yes", status=0))
    assert old.journal.stat().st_size == length, "sync was not idle"
    met += [
        report("sync that renews every allowance", renewal.seconds, "s", 15),
        report("idle sync", idle, "s", 1),
        compare("show / without books", 1.2, old, empty, "show"),
    ]

    raises = medians(
        lambda: old("raise", "proj1", "1", "--yes", status=0),
        lambda: empty("raise", "proj2", "1", "--yes", status=0),
    )
    beside = ", ".join(f"{1000 * seconds:.0f} ms" for seconds in raises)
    return all(
        [*met, report("raise / on an empty journal", raises[0] / raises[1], "x", 1.5, beside)]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=2000)
    parser.add_argument("--years", type=int, default=5)
    options = parser.parse_args()
    cluster = Cluster.start()
    try:
        with tempfile.TemporaryDirectory() as folder:
            return 0 if measure(cluster, Path(folder), options.accounts, options.years) else 1
    finally:
        cluster.stop()


if __name__ == "__main__":
    sys.exit(main())
