"""The faults of single releases of slurmrestd, which a relay acts out on any release."""

import datetime
import json
import re

import pytest

from harness import wait_for
from harness.relay import NEWEST_API, Relay, Reply, aim

pytestmark = pytest.mark.releases

MONTH = ("--from", (datetime.date.today() - datetime.timedelta(days=35)).isoformat(), "--json")


@pytest.fixture(scope="module")
def cluster(cluster):
    cluster.past()
    return cluster


@pytest.fixture
def relay(cluster, budgettop):
    with Relay(cluster.rest_url) as relay:
        aim(budgettop, cluster, relay.url, "[money]\ntres = cpu\n[slurm]\npoll = 1")
        yield relay


def need_api(cluster, version):
    if NEWEST_API[cluster.release] < version:
        pytest.skip(f"this request came with v0.0.{version}")


def drop_parameters(pattern):
    def answer(request):
        request.path = re.sub(f"&{pattern}=[^&]*", "", request.path)

    return answer


def edited(request, edit):
    document = request.forward().json()
    edit(document)
    return Reply(200, json.dumps(document).encode())


SKIP_WORDY_FLAGS = drop_parameters("[^&=]*%20[^&=]*")


@pytest.mark.parametrize("limit", ["MaxTRES", "MaxTRESPerNode", "MaxTRESMins"])
def test_skipped_flags_pin_no_inherited_limit(cluster, budgettop, relay, limit):
    """As on 26.05.3. The row that could be changed safely comes first, and stays as it is too."""
    need_api(cluster, 42)
    cluster.set_limits("paid", "cpu=5000")
    cluster.sacctmgr(f"modify account science set {limit}=cpu=32")
    before = cluster.dump()
    relay.answer = SKIP_WORDY_FLAGS
    message = budgettop("move", "paid", "bio", "60min", "--yes", status=1).stderr
    assert 'ignores the query flag "Exclude limits from parents"' in message
    assert relay.posts() == [] and cluster.dump() == before

    cluster.sacctmgr(f"modify account science set {limit}=cpu=-1")
    expected = cluster.dump()
    expected["bio"]["GrpTRESMins"] = f"cpu={cluster.limits('bio')['cpu'] + 60}"
    budgettop("raise", "bio", "60min", "--yes", status=0)
    assert cluster.dump() == expected


@pytest.mark.parametrize("answer", [SKIP_WORDY_FLAGS, drop_parameters("Include%20sub[^&=]*")])
def test_skipped_flags_are_not_taken_for_no_usage(cluster, budgettop, relay, answer):
    need_api(cluster, 42)
    relay.answer = answer
    result = budgettop("report", "-A", "science", *MONTH, status=1)
    assert "ignores the query flag" in result.stderr and result.stdout == ""


@pytest.mark.parametrize("flag", ["show_duplicates", "scheduler_unset"])
def test_past_jobs_are_refused_if_a_flag_is_skipped(cluster, budgettop, relay, flag):
    need_api(cluster, 42)
    relay.answer = drop_parameters(flag)
    assert f'flag "{flag}"' in budgettop("report", "--by", "qos", *MONTH, status=1).stderr


def test_a_parameter_that_slurmrestd_does_not_know_is_an_error(cluster, budgettop, relay):
    def misspell(request):
        request.path = request.path.replace("&account=", "&acount=")

    need_api(cluster, 40)
    relay.answer = misspell
    assert "acount" in budgettop("cloud", "-A", "bio", *MONTH, status=1).stderr


def test_jobs_that_the_scheduler_started_are_asked_for(cluster, budgettop, relay):
    """As on 23.11."""

    def keep_back(request):
        if request.resource == "jobs" and "scheduler_unset=true" not in request.path:
            return edited(request, lambda document: document.update(jobs=[]))

    need_api(cluster, 40)
    relay.answer = keep_back
    rows = budgettop("report", "--by", "qos", *MONTH, status=0).json()["rows"]
    assert [(row["holder"], row["minutes"]) for row in rows] == [("qos:normal", 28800)]


def test_changed_jobs_are_not_asked_for_with_a_bare_number(cluster, relay, console):
    """As on 23.11.11 and 24.05."""
    statuses = []

    def refuse_a_number(request):
        if "update_time=" in request.path:
            is_bare = re.search(r"update_time=\d", request.path)
            reply = Reply(500) if is_bare else request.forward()
            statuses.append(reply.status)
            return reply

    need_api(cluster, 40)
    relay.answer = refuse_a_number
    cluster.sbatch("-A pcdefault --hold")
    console().wait_for("pcdefault")
    wait_for(lambda: statuses, "a second poll")
    assert set(statuses) == {200}


@pytest.mark.parametrize("rest", [{}, {"partitions": None}])
def test_a_reply_with_no_list_and_no_error_is_the_controllers_fault(budgettop, relay, rest):
    """As on 23.11 and on 23.02, when slurmctld is dead."""

    def omit(request):
        if request.resource == "partitions" and request.forward().status == 200:
            return Reply(200, json.dumps({"meta": {}, "errors": [], **rest}).encode())

    relay.answer = omit
    assert "slurmctld does not answer" in budgettop("show", status=1).stderr


def failure(error_number):
    return Reply(500, json.dumps({"meta": {}, "errors": [{"error_number": error_number}]}).encode())


NO_DATABASE, HUNG_UP, UNSPECIFIED, NO_SUCH_NODE = map(failure, (7000, 5005, -1, 2018))


def as_24_05(request):
    return NO_DATABASE if request.path.startswith("/slurmdb/") else HUNG_UP


def as_23_11(oldest_version_says):
    def respond(request):
        # A request for licenses would crash slurmrestd.
        if request.version == 38 and request.resource == "node":
            return oldest_version_says
        return NO_DATABASE

    return respond


@pytest.mark.parametrize(
    "respond, cause, is_renewed",
    [
        (as_24_05, "Slurm does not accept the token from SLURM_JWT", True),
        (as_23_11(UNSPECIFIED), "Slurm does not accept the token from SLURM_JWT", True),
        (as_23_11(Reply(404)), "or does not accept the token", True),
        (as_23_11(NO_SUCH_NODE), "slurmdbd does not answer slurmrestd (", False),
    ],
)
def test_a_refused_token_is_told_from_a_dead_database(
    cluster, budgettop, relay, respond, cause, is_renewed
):
    def for_the_first_token(request):
        if request.headers["X-SLURM-USER-TOKEN"] == "first.token.given":
            return respond(request)

    relay.answer = for_the_first_token
    first = {"SLURM_JWT": "first.token.given"}
    assert cause in budgettop("show", env=first, status=1).stderr
    path = budgettop.write("token", cluster.token())
    aim(budgettop, cluster, relay.url, f"token_file = {path}")
    budgettop("show", env=first, status=0 if is_renewed else 1)
