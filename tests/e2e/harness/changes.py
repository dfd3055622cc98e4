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


def _settings(cluster):
    flat = {}
    for holder, fields in cluster.dump().items():
        limits = parse_tres(fields.pop("GrpTRESMins"))
        flat.update({(holder, name): value for name, value in {**fields, **limits}.items()})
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
