"""The fixtures of the end-to-end tests. See tests/README.md."""

import contextlib
import os
import shutil
import tempfile
import time
from pathlib import Path

import pytest

from cluster import machine
from cluster.keeper import Keeper
from harness import Budgettop, Cluster, Console
from harness import wait_for as wait_for_condition

# Other users must be able to read what a test writes.
os.umask(0o022)

# Tests and their clusters live in a time zone where it is mid-afternoon, so none meets midnight.
os.environ["TZ"] = f"LAB{time.gmtime().tm_hour - 15:+d}"
time.tzset()


@pytest.fixture(scope="session")
def keeper():
    """keeper.spawn(command, env, log) starts a server that cannot outlive the test run."""
    if os.geteuid() == 0:
        machine.add_missing_users()
    keeper = Keeper.start("tests", os.getpid())
    yield keeper
    keeper.stop()


@pytest.fixture(scope="module")
def start_cluster():
    """start_cluster(conf="", dbd_conf="", database_mb=32): a cluster until the module ends."""
    if os.geteuid() != 0:
        pytest.skip("a test cluster runs jobs as several users, so it needs root")
    with contextlib.ExitStack() as started:

        def start(conf="", **options):
            cluster = Cluster.start(conf, **options)
            started.callback(cluster.stop)
            return cluster

        yield start


@pytest.fixture(scope="module")
def cluster(start_cluster, request):
    """The module's cluster, with the lines in the module's SLURM_CONF_LINES, if it has any."""
    return start_cluster(getattr(request.module, "SLURM_CONF_LINES", ""))


@pytest.fixture(scope="module")
def east(start_cluster, cluster, request):
    """A second cluster on the slurmdbd of `cluster`, with the module's EAST_CONF_LINES."""
    conf = getattr(request.module, "EAST_CONF_LINES", "")
    return start_cluster(conf, name="east", beside=cluster)


@pytest.fixture
def budgettop(keeper, request):
    """Runs the program; aimed at `cluster` if the test has that fixture."""
    runner = Budgettop(Path(tempfile.mkdtemp(prefix="test-", dir=keeper.folder)))
    if "cluster" in request.fixturenames:
        runner.use(request.getfixturevalue("cluster"))
    yield runner
    runner.close()
    shutil.rmtree(runner.folder, ignore_errors=True)


@pytest.fixture
def console(keeper, budgettop):
    """console(*args, size=(80, 24), env=None, user=None, in_shell=False) opens a Console."""
    with contextlib.ExitStack() as opened:

        def open_console(*args, **options):
            return opened.enter_context(
                contextlib.closing(Console(keeper, budgettop, *args, **options))
            )

        yield open_console


@pytest.fixture(scope="session")
def wait_for():
    return wait_for_condition
