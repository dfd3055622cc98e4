"""What end-to-end tests import. The fixtures are in conftest.py; see tests/README.md."""

from cluster.keeper import descendants
from cluster.slurm import Cluster, parse_tres
from cluster.waiting import wait_for

from .console import Console
from .program import PROGRAM, TOP, Budgettop, Result, tool

__all__ = [
    "PROGRAM",
    "TOP",
    "Budgettop",
    "Cluster",
    "Console",
    "Result",
    "descendants",
    "parse_tres",
    "tool",
    "wait_for",
]
