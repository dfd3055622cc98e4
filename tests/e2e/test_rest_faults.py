"""Slurm's daemons fail behind a real slurmrestd: commands say why, and the console outlives it."""

import contextlib
import re
import signal

import pytest

from harness import wait_for
from harness.relay import Relay, aim

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = "MessageTimeout=2"
SETTINGS = "[slurm]\ntimeout = 4\npoll = 1"
STALE = re.compile("stale", re.IGNORECASE)


@contextlib.contextmanager
def dead(cluster, daemon):
    cluster.kill(daemon, signal.SIGTERM)
    try:
        yield
    finally:
        cluster.restart(daemon)


def paused(cluster, daemon):
    return cluster.paused(daemon)


def forged_token(cluster):
    return cluster.token().rpartition(".")[0] + "." + "A" * 43


@pytest.mark.parametrize(
    "fault, daemon, cause",
    [
        (paused, "slurmctld", "slurmctld does not answer"),
        (dead, "slurmctld", "slurmctld does not answer"),
        # Once all its threads wait for slurmdbd, slurmrestd falls silent too.
        (paused, "slurmdbd", "slurmdbd(,| does not answer)"),
        (dead, "slurmdbd", "slurmdbd does not answer"),
        (paused, "slurmrestd", "slurmrestd does not answer"),
        (dead, "slurmrestd", "cannot reach slurmrestd"),
    ],
)
def test_a_daemon_fails_and_comes_back(cluster, budgettop, console, fault, daemon, cause):
    aim(budgettop, cluster, cluster.rest_url, SETTINGS)
    screen = console(size=(160, 30))
    screen.wait_for("pcdefault")
    with fault(cluster, daemon):
        result = budgettop("show", status=1, timeout=60)
        assert re.search(cause, result.stderr) and result.stdout == ""
        screen.wait_for(STALE, re.compile(cause), "pcdefault")
        screen.type("/paid\r")
        screen.wait_until_gone("pcdefault")
    screen.wait_for(lambda shown: not STALE.search(shown) and not re.search(cause, shown))
    screen.keys("q")
    assert screen.exit_status() == 0


def test_a_daemon_that_stops_at_the_large_request_is_no_overrun(cluster, budgettop):
    daemons = {"shares": "slurmctld", "associations": "slurmdbd"}
    with contextlib.ExitStack() as pauses, Relay(cluster.rest_url) as relay:

        def pause_first(request):
            if request.resource in daemons:
                pauses.enter_context(cluster.paused(daemons[request.resource]))

        relay.answer = pause_first
        aim(budgettop, cluster, relay.url, SETTINGS)
        assert "does not answer" in budgettop("show", status=1, timeout=90).stderr


def test_tokens_need_no_munge(cluster, budgettop):
    aim(budgettop, cluster, cluster.rest_url, SETTINGS)
    with dead(cluster, "munged"):
        assert "pcdefault" in budgettop("show", status=0).stdout


def test_a_missing_wrong_or_expired_token_is_named(cluster, budgettop):
    aim(budgettop, cluster, cluster.rest_url, SETTINGS)
    brief = cluster.token(lifespan=1)

    def message(token):
        result = budgettop("show", env={"SLURM_JWT": token})
        assert not token or token.rpartition(".")[2] not in result.stdout + result.stderr
        return result.stderr if result.returncode == 1 else ""

    assert "wants a token" in message(None)
    assert "does not accept the token from SLURM_JWT" in message(forged_token(cluster))
    assert "scontrol token" in wait_for(lambda: message(brief), "the token to expire")
    assert "the token from SLURM_JWT expired at" in message(brief)


@pytest.mark.parametrize("command", ["show -a", "log", "report --by qos"])
def test_a_token_that_turns_bad_is_named_whichever_request_meets_it(cluster, budgettop, command):
    forged = forged_token(cluster)

    def spoil_after(good_count):
        def answer(request):
            if len(relay.requests) > good_count:
                request.headers["X-SLURM-USER-TOKEN"] = forged

        return answer

    with Relay(cluster.rest_url) as relay:
        aim(budgettop, cluster, relay.url)
        budgettop(*command.split(), status=0)
        for good_count in range(len(relay.requests)):
            relay.requests.clear()
            relay.answer = spoil_after(good_count)
            result = budgettop(*command.split())
            met = relay.requests[good_count].path
            assert "does not accept the token from SLURM_JWT" in result.stderr, met


def test_the_console_outlives_its_token(cluster, budgettop, console):
    path = budgettop.write("token", cluster.token(lifespan=20))
    aim(budgettop, cluster, cluster.rest_url, f"token_file = {path}\n{SETTINGS}")
    screen = console(size=(160, 30), env={"SLURM_JWT": None})
    screen.wait_for("pcdefault")
    path.write_text(cluster.token(lifespan=1))
    screen.wait_for(STALE, "the token from token_file expired", "pcdefault")
    path.write_text(f"SLURM_JWT={cluster.token()}\r\n")
    screen.wait_for(lambda shown: not STALE.search(shown))
