"""Writes through slurmrestd alone, which has neither locks nor transactions."""

import json

import pytest

from harness import wait_for
from harness.changes import log
from harness.relay import NEWEST_API, Relay, Reply, aim, skips_wordy_flags

pytestmark = pytest.mark.releases

DENIED = Reply(500, b'{"errors": [{"error_number": 2002, "error": "Access/permission denied"}]}')
PAST_DOUBLES = 2**53 + 1
SETTINGS = """
add qos extra,low
add user ben account=bio partition=gpu
modify qos grant set MaxTRESPU=cpu=8 Priority=5 Flags=NoDecay,DenyOnLimit GrpTRESMins=cpu=77
modify qos grant set PreemptMode=requeue Preempt=low
modify account science set QOS=normal,extra MaxJobs=7 MaxWall=600
modify account science set MaxTRES=cpu=32 MaxTRESMins=cpu=9000
modify account bio set GrpTRES=cpu=40 GrpTRESRunMins=cpu=70000 MaxTRESPerNode=cpu=16
modify account bio set GrpJobs=9 Fairshare=3
"""


@pytest.fixture(scope="module")
def cluster(cluster):
    """With rows that have, and inherit, every kind of limit that a request could disturb."""
    if NEWEST_API[cluster.release] < 42:
        pytest.skip("writes through slurmrestd need Slurm 24.11")
    for command in SETTINGS.strip().splitlines():
        cluster.sacctmgr(command)
    if skips_wordy_flags(cluster):
        # Rows with these are refused there: see test_rest_quirks.py.
        cluster.sacctmgr("modify account science set MaxTRES=cpu=-1 MaxTRESMins=cpu=-1")
        cluster.sacctmgr("modify account bio set MaxTRESPerNode=cpu=-1")
    cluster.set_limits("bio", f"gres/gpu=500,node={PAST_DOUBLES}")
    return cluster


@pytest.fixture
def relay(cluster, budgettop):
    cluster.set_limits("bio", "cpu=100000")
    cluster.set_limits("paid", "cpu=5000")
    with Relay(cluster.rest_url) as relay:
        aim(budgettop, cluster, relay.url, "[money]\ntres = cpu")
        yield relay


def changes(before, after):
    assert before.keys() == after.keys()
    return [
        (holder, field)
        for holder in before
        for field in before[holder]
        if before[holder][field] != after[holder][field]
    ]


def on_posts(relay, *answers):
    """Answer the POSTs in turn: each with a function of the request, or None for the real reply."""
    waiting = list(answers)

    def answer(request):
        if request.method == "POST" and waiting and (respond := waiting.pop(0)):
            return respond(request)

    relay.answer = answer


def cpu_limits(cluster):
    return cluster.limits("bio")["cpu"], cluster.limits("paid")["cpu"]


def test_a_raise_changes_one_value_and_keeps_inheritance(cluster, budgettop, relay):
    before = cluster.dump()
    budgettop("raise", "bio", "60min", "--yes", status=0)
    assert changes(before, cluster.dump()) == [("bio", "GrpTRESMins")]
    assert cluster.limits("bio")["cpu"] == 100060
    assert (
        cluster.sql("select qos, delta_qos, max_tres_pj from lab_assoc_table where acct = 'bio'")
        == [["", "", ""]] * 4
    )

    cluster.sacctmgr("modify account science set QOS=normal,low MaxJobs=3 MaxTRES=cpu=24")
    inherited = cluster.sacctmgr("show assoc where account=bio format=QOS,MaxJobs,MaxTRES")
    assert set(inherited.splitlines()) == {"low,normal|3|cpu=24"}
    wait_for(lambda: "MaxJobs=3(" in cluster.scontrol("show assoc_mgr accounts=bio"), "slurmctld")
    cluster.wait_for_job(cluster.sbatch("-A bio -t 5", user="ben"), "RUNNING")
    cluster.cancel_jobs()
    if skips_wordy_flags(cluster):
        cluster.sacctmgr("modify account science set MaxTRES=cpu=-1")


@pytest.mark.parametrize("holder", ["bio/ben", "bio/ben/gpu", "science", "qos:grant", "qos:low"])
def test_set_and_clear_touch_nothing_else(cluster, budgettop, relay, holder):
    before, limits = cluster.dump(), cluster.limits(holder)
    budgettop("set", holder, f"{PAST_DOUBLES}min", "--tres", "gres/gpu", "--yes", status=0)
    assert changes(before, cluster.dump()) == [(holder, "GrpTRESMins")]
    assert cluster.limits(holder) == {**limits, "gres/gpu": PAST_DOUBLES}
    budgettop("clear", holder, "--tres", "gres/gpu", "--yes", status=0)
    assert cluster.dump() == before
    assert "NoDecay" in before["qos:grant"]["Flags"]


def test_a_plain_user_is_refused_by_slurm(cluster, budgettop, relay):
    """The relay hides her role, so that the request is really made."""
    relay.answer = (
        lambda request: Reply(200, b'{"users": []}') if request.resource == "user" else None
    )
    result = budgettop("raise", "bio", "60min", "--yes", env={"SLURM_JWT": cluster.token("ben")})
    assert result.returncode == 1 and "denies permission" in result.stderr
    assert len(relay.posts()) == 1 and cpu_limits(cluster) == (100000, 5000)


@pytest.mark.parametrize("holder, entity", [("gone", "account"), ("qos:gone", "qos")])
def test_a_row_that_was_deleted_is_not_created(cluster, budgettop, relay, holder, entity):
    def delete_before_lookup(request):
        if "gone" in request.path:
            cluster.run("sacctmgr", "-i", "delete", entity, "gone", check=False)

    cluster.sacctmgr(f"add {entity} gone")
    relay.answer = delete_before_lookup
    assert "no such row" in budgettop("set", holder, "60min", "--yes", status=1).stderr
    assert relay.posts() == [] and holder not in cluster.dump()


def test_a_colleagues_change_is_not_overwritten(cluster, budgettop, relay):
    def get_there_first(request):
        if request.resource == "associations":
            cluster.set_limits("bio", "cpu=123456")

    relay.answer = get_there_first
    budgettop("set", "bio", "200000min", "--yes", status=1)
    assert relay.posts() == [] and cluster.limits("bio")["cpu"] == 123456


@pytest.mark.parametrize("giver, taker", [("bio", "paid"), ("paid", "bio")])
def test_a_move_takes_first_and_puts_it_back_if_giving_fails(
    cluster, budgettop, relay, giver, taker
):
    on_posts(relay, None, lambda request: DENIED)
    assert "put back" in budgettop("move", giver, taker, "60min", "--yes", status=1).stderr
    assert [post["associations"][0]["account"] for post in relay.posts()] == [giver, taker, giver]
    assert cpu_limits(cluster) == (100000, 5000)


def test_an_undo_that_fails_is_uncertain_and_has_made_no_money(cluster, budgettop, relay):
    on_posts(relay, None, lambda request: DENIED, lambda request: DENIED)
    result = budgettop("move", "bio", "paid", "60min", "--yes", status=3)
    assert "could not be put back" in result.stderr and "to bio has landed" in result.stderr
    assert cpu_limits(cluster) == (99940, 5000)
    rows = [(row["holder"], row["outcome"], row["row_outcome"]) for row in log(budgettop)]
    assert rows == [("bio", "partial", "applied"), ("paid", "partial", "failed")]
    budgettop("undo", "--yes", status=0)
    assert cpu_limits(cluster) == (100000, 5000)


def test_half_a_move_does_not_say_that_nothing_was_changed(cluster, budgettop, relay):
    def colleague_gets_in(request):
        cluster.set_limits("bio", "cpu=7")
        return DENIED

    on_posts(relay, None, colleague_gets_in)
    said = budgettop("move", "bio", "paid", "60min", "--yes", status=3).stderr
    assert "changed by someone else" in said and "nothing was changed" not in said


def test_a_lost_request_is_uncertain_and_neither_repeated_nor_undone(cluster, budgettop, relay):
    on_posts(relay, None, lambda request: Relay.HANG_UP)
    result = budgettop("move", "bio", "paid", "60min", "--yes", status=3)
    assert "may still take effect" in result.stderr
    assert len(relay.posts()) == 2 and cpu_limits(cluster) == (99940, 5000)
    assert "to bio has landed" in result.stderr
    assert "only a part of it: bio (-1.0 h)" in budgettop("log", status=0).stderr
    # If the lost request arrives after all, to give bio its minutes back would make money.
    cluster.set_limits("paid", "cpu=5060")
    assert "the limit of paid has changed since" in budgettop("undo", "--yes", status=1).stderr


def test_a_lost_reply_is_settled_by_reading_back(cluster, budgettop, relay):
    on_posts(relay, lambda request: request.forward() and Relay.HANG_UP)
    budgettop("raise", "bio", "60min", "--yes", status=0)
    assert len(relay.posts()) == 1 and cluster.limits("bio")["cpu"] == 100060


def test_success_without_effect_is_a_failure(cluster, budgettop, relay):
    on_posts(relay, lambda request: Reply(200, b'{"errors": []}'))
    assert "did not store" in budgettop("raise", "bio", "60min", "--yes", status=1).stderr


def test_a_side_effect_is_reported(cluster, budgettop, relay):
    def with_more(request):
        body = json.loads(request.body)
        body["associations"][0]["priority"] = 9
        request.body = json.dumps(body).encode()
        request.headers["Content-Length"] = len(request.body)
        return request.forward()

    on_posts(relay, with_more)
    assert '"priority"' in budgettop("raise", "paid", "60min", "--yes", status=3).stderr


def test_a_write_that_slurmdbd_never_answers_exits_3(cluster, budgettop, relay):
    aim(budgettop, cluster, relay.url, "[slurm]\ntimeout = 3")
    on_posts(relay, lambda request: cluster.pause("slurmdbd"))
    try:
        result = budgettop("raise", "paid", "60min", "--tres", "cpu", "--yes", status=3)
    finally:
        cluster.resume("slurmdbd")
    assert "slurmdbd does not answer" in result.stderr


def test_weights_are_set_or_refused(cluster, budgettop, relay):
    def others():
        words = cluster.scontrol("show partition").split()
        return [word for word in words if not word.startswith("TRES")]

    before = others()
    result = budgettop("weights", "set", "thin", "CPU=2.0", "--yes")
    if cluster.release < "26.05":
        assert result.returncode == 1 and "before v0.0.45" in result.stderr
        return
    assert result.returncode == 0, result.stderr
    assert "TRESBillingWeights=CPU=2.0" in cluster.scontrol("show partition thin").split()
    assert others() == before
