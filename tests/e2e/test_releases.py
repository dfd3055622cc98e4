"""One cluster read through every source: the same figures, or "unknown" with the reason."""

import datetime
import time

import pytest

from harness import tool, wait_for
from harness.relay import NEWEST_API, OFFERED_APIS, Relay, Reply, aim, skips_wordy_flags

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = """
PartitionName=whole Nodes=hpc2 OverSubscribe=EXCLUSIVE Hidden=YES MaxTime=90 DefaultTime=30 \
DefMemPerCPU=2000 MaxMemPerCPU=4000 AllowAccounts=chem,bio DenyQos=normal
"""
PAST_DOUBLES = 2**53 + 1
READ_ALL = ("read", 127)


@pytest.fixture(scope="module", autouse=True)
def busy(cluster):
    """Usage, a history, and jobs that run, wait and are suspended."""
    cluster.sacctmgr("add user ben account=chem partition=gpu")
    cluster.sacctmgr("add coordinator account=bio names=pi_bio")
    cluster.sacctmgr("add qos spare")
    cluster.sacctmgr("modify account science set qos+=spare DefaultQOS=normal")
    cluster.sacctmgr("modify user pi_chem set qos=grant DefaultQOS=grant")
    cluster.set_limits("chem/ben/gpu", "gres/gpu=0")
    cluster.set_limits("chem/ana", "billing=50000000")
    cluster.set_limits("paid", f"node={PAST_DOUBLES}")
    ended = cluster.sbatch("-A chem -q grant -p thin -n 8 -t 5", script="sleep 2")
    running = [
        cluster.sbatch("-A chem -n 4 -t 600 -J 'two words'"),
        cluster.sbatch("-A chem -q grant -p gpu --gres gpu:1 -t 60"),
        cluster.sbatch("-A pcdefault -n 2"),
    ]
    cluster.sbatch("-A chem --hold --array 1-5 -t 10")
    cluster.past()
    for job in running:
        cluster.wait_for_job(job, "RUNNING")
    cluster.scontrol(f"suspend {running[0]}")
    cluster.wait_for_job(ended, "COMPLETED")
    wait_for(lambda: cluster.usage("chem")["billing"] > 0, "usage to be counted")
    return ended


def api_of(cluster):
    return NEWEST_API[cluster.release]


def still(reference, other):
    """Both results, from a time in which Slurm counted nothing."""

    def attempt():
        before, result = reference(), other()
        return (before, result) if reference() == before else None

    return wait_for(attempt, "a moment between two of Slurm's counts")


def show(budgettop, cluster, source, **options):
    budgettop.use(cluster, source)
    return budgettop("show", "-a", "--json", status=0, **options).json()["budgets"]


def ask(budgettop, cluster, source, *what, url=None, user=None, status=0):
    """One call to a source: its answer, or its message."""
    budgettop.use(cluster, source)
    env = {
        "SOURCE_URL": None if source == "libslurm" else url or cluster.rest_url,
        "WITH_LIBSLURM": "yes" if source == "both" else None,
    }
    result = budgettop(*what, program=tool("ask_source"), env=env, user=user, status=status)
    return result.json() if status == 0 else result.stderr


def entry(budgets, holder, tres):
    return {(row["holder"], row["tres"]): row for row in budgets}[holder, tres]


def associations(budgets):
    return [row for row in budgets if not row["holder"].startswith("qos:")]


def without(rows, *keys):
    return [{key: value for key, value in row.items() if key not in keys} for row in rows]


@pytest.mark.parametrize("source", ["libslurm", "rest", "both"])
def test_figures_are_slurms_own_or_unknown(cluster, budgettop, source):
    usage, budgets = still(
        lambda: {holder: cluster.usage(holder) for holder in ("chem", "chem/ana", "qos:grant")},
        lambda: show(budgettop, cluster, source),
    )
    alone = source == "rest"
    for holder, limit in (("chem", 60000000), ("chem/ana", 50000000)):
        used = None if alone and api_of(cluster) < 40 else usage[holder]["billing"]
        row = entry(budgets, holder, "billing")
        assert (row["limit_state"], row["limit_minutes"], row["used_minutes"]) == (
            "set",
            limit,
            used,
        )

    grant = entry(budgets, "qos:grant", "billing")
    assert grant["used_minutes"] == (None if alone else usage["qos:grant"]["billing"])
    expected = ("unknown", None) if alone and api_of(cluster) < 42 else ("set", 5000000)
    assert (grant["limit_state"], grant["limit_minutes"]) == expected
    assert entry(budgets, "chem/ben/gpu", "gres/gpu")["limit_minutes"] == 0
    assert entry(budgets, "pcdefault", "billing")["limit_state"] == "none"
    assert int(entry(budgets, "paid", "node")["limit_minutes"]) == PAST_DOUBLES


def test_libslurm_fills_every_gap(cluster, budgettop):
    reference, both = still(
        lambda: show(budgettop, cluster, "libslurm"), lambda: show(budgettop, cluster, "both")
    )
    assert both == reference


def test_rest_alone_shows_the_same_accounts_and_users(cluster, budgettop):
    if api_of(cluster) < 40:
        pytest.skip("slurmrestd has no usage before Slurm 23.11")
    reference, rest = still(
        lambda: show(budgettop, cluster, "libslurm"), lambda: show(budgettop, cluster, "rest")
    )
    # slurmrestd has no usage of a QOS, and so no state for a row whose budget is kept in one.
    in_qos = {row["holder"] for row in reference if row["budget_in"]}
    for row in reference + rest:
        if row["holder"] in in_qos:
            del row["state"], row["budget_in"]
    assert associations(rest) == associations(reference)


def comparable(snapshot, version):
    """What every version of the API should give exactly as libslurm does."""
    lacking = ["is_exclusive"] if version == 38 else ["is_default"] if version < 45 else []
    holders = [row for row in snapshot["holders"] if "qos" not in row]
    keys = ("account", "user", "partition", "parent_account", "counters")
    return {
        "cluster": [snapshot["cluster"][key] for key in ("name", "release")],
        "tres": set(snapshot["cluster"]["tres_names"].split(",")),
        "jobs": without(snapshot["jobs"], "elapsed_seconds"),
        "nodes": snapshot["nodes"],
        "partitions": without(snapshot["partitions"], *lacking),
        "holders": [[row.get(key) for key in keys[: 5 if version >= 40 else 4]] for row in holders],
    }


@pytest.mark.parametrize("version", range(38, 46))
def test_each_version_gives_what_libslurm_does(cluster, budgettop, version):
    if version not in OFFERED_APIS[cluster.release]:
        pytest.skip(f"Slurm {cluster.release} does not offer v0.0.{version}")
    with Relay(cluster.rest_url) as relay:
        relay.offer_only(version)
        reference, rest = still(
            lambda: comparable(ask(budgettop, cluster, "libslurm", *READ_ALL), version),
            lambda: ask(budgettop, cluster, "rest", *READ_ALL, url=relay.url),
        )
    for part, rows in comparable(rest, version).items():
        assert rows == reference[part]
    assert rest["cluster"]["source"] == f"slurmrestd v0.0.{version}"
    assert f"v0.0.{version} does not give" in rest["cluster"]["unknown_reason"]
    policy = ask(budgettop, cluster, "libslurm", *READ_ALL)["policy"] if version >= 45 else {}
    assert rest.get("policy", {}) == policy


@pytest.mark.parametrize("source", ["rest", "both"])
def test_each_row_has_the_qos_that_it_inherits(cluster, budgettop, source):
    def qos_of(source):
        holders = ask(budgettop, cluster, source, *READ_ALL)["holders"]
        return {
            "/".join(row[key] for key in ("account", "user", "partition") if key in row): (
                set(row.get("allowed_qos", "").split(",")),
                row.get("default_qos"),
            )
            for row in holders
            if "qos" not in row
        }

    found = qos_of(source)
    assert found["paid"] == ({"normal"}, None)
    if source == "both":
        # Up to 23.02, slurmctld hears of a parent's change for users but not for sub-accounts.
        assert found == qos_of("libslurm") and "grant" in found["chem"][0]
    else:
        assert found["chem"] == ({"normal", "spare", "grant"}, "normal")
        assert found["chem/ana"] == found["chem/ben/gpu"] == found["chem"]
        assert found["chem/pi_chem"] == ({"grant"}, "grant")


def test_a_quote_needs_the_clusters_settings(cluster, budgettop):
    job = ("quote", "-p", "thin", "-n", "2", "-t", "10", "--json")
    budgettop.use(cluster, "both")
    assert budgettop(*job, status=0).json()["quotes"][0]["billing"] == 2000
    budgettop.use(cluster, "rest")
    if api_of(cluster) < 45:
        assert "does not give the cluster's formula" in budgettop(*job, status=1).stderr
    else:
        assert budgettop(*job, status=0).json()["quotes"][0]["billing"] == 2000


def test_a_version_from_the_future_is_read_as_the_newest(cluster, budgettop):
    if api_of(cluster) < 45:
        pytest.skip("it takes a release that speaks the newest version")
    with Relay(cluster.rest_url) as relay:
        relay.answer = lambda request: request.forward(45) if request.version == 47 else Reply(404)
        snapshot = ask(budgettop, cluster, "rest", *READ_ALL, url=relay.url)
    assert snapshot["cluster"]["source"] == "slurmrestd v0.0.47"
    assert snapshot["policy"]["enforces_limits"] and len(snapshot["jobs"]) == 4


@pytest.mark.parametrize("user", ["labadmin", "pi_bio", "ben"])
def test_the_viewers_role_is_the_same(cluster, budgettop, user):
    rest, reference = (
        ask(budgettop, cluster, source, *READ_ALL, user=user)["viewer"]
        for source in ("rest", "libslurm")
    )
    assert rest == reference
    assert rest["role"] == {"labadmin": "admin", "pi_bio": "coordinator", "ben": "user"}[user]


def midnight(days_ago):
    return int(time.mktime((datetime.date.today() - datetime.timedelta(days_ago)).timetuple()))


@pytest.mark.parametrize("accounts", ["science", ""])
def test_history_is_the_same_or_refused_with_the_reason(cluster, budgettop, accounts):
    def history(source, **options):
        what = ["history", midnight(6), midnight(1), accounts, "users"]
        samples = ask(budgettop, cluster, source, *what, **options)
        return sorted(sorted(sample.items()) for sample in samples)

    reference = history("libslurm")
    chem = [dict(row) for row in reference if {("holder", "chem"), ("tres", "cpu")} <= set(row)]
    assert [sample["seconds"] for sample in chem] == [chem[0]["seconds"]] * 5
    assert history("both") == reference
    if api_of(cluster) < 40 or skips_wordy_flags(cluster):
        message = ask(budgettop, cluster, "rest", "history", 0, midnight(0), "", status=1)
        assert "has no history of usage" in message
        return
    with Relay(cluster.rest_url) as relay:
        for version in set(OFFERED_APIS[cluster.release]) - {38, 39}:
            relay.offer_only(version)
            assert history("rest", url=relay.url) == reference


def test_finished_jobs_are_the_same_and_whole(cluster, budgettop):
    eleven_o_clock = midnight(3) + 11 * 3600
    rest, reference = (
        ask(budgettop, cluster, source, "runs", eleven_o_clock, midnight(1), "chem", "ana")
        for source in ("rest", "libslurm")
    )
    assert {run["elapsed_seconds"] for run in rest} == {7200}
    assert sorted(rest, key=str) == sorted(reference, key=str)
    assert ask(budgettop, cluster, "rest", "runs", midnight(400), midnight(399), "", "") == []


@pytest.mark.parametrize("source", ["libslurm", "rest", "both"])
def test_a_job_that_really_ran_is_reported_and_priced(cluster, budgettop, busy, source):
    def stored():
        return cluster.run("sacct", "-nPX", "-j", busy, "-o", "State").stdout.strip()

    wait_for(lambda: stored() == "COMPLETED", "the database")
    budgettop.use(cluster, source)
    today = ("--from", datetime.date.today().isoformat(), "--json")
    rows = budgettop("report", "--by", "qos", *today, status=0).json()["rows"]
    # Its 8,000 a minute for 2 seconds or more; the made-up jobs are all in another QOS.
    assert {row["holder"]: row["minutes"] for row in rows}["qos:grant"] >= 266
    jobs = budgettop("cloud", *today, status=0).json()["jobs"]
    assert busy in [job["id"] for job in jobs]


@pytest.mark.parametrize("source", ["rest", "libslurm"])
def test_the_database_picks_the_jobs_of_one_qos(cluster, budgettop, source):
    holders = ask(budgettop, cluster, source, *READ_ALL)["holders"]
    (grant,) = (holder["id"] for holder in holders if holder.get("qos") == "grant")
    query = ("runs", midnight(3), int(time.time()) + 60, "", "")

    def labels(*more):
        runs = ask(budgettop, cluster, source, *query, *more)
        return sorted((run["qos"], run["label"]) for run in runs)

    wait_for(lambda: [qos for qos, _ in labels()].count("grant") == 2, "the database")
    everything = labels()
    assert "normal" in dict(everything)
    assert labels(grant) == [run for run in everything if run[0] == "grant"]


def test_libslurm_for_another_cluster_is_not_used(cluster, budgettop):
    def move_the_nodes(request):
        reply = request.forward()
        return Reply(reply.status, reply.body.replace(b"hpc[1-2]", b"far[1-2]"))

    with Relay(cluster.rest_url) as relay:
        relay.answer = move_the_nodes
        snapshot = ask(budgettop, cluster, "both", *READ_ALL, url=relay.url)
    assert "libslurm" not in snapshot["cluster"]["source"]
    assert "reaches another cluster" in snapshot["cluster"]["unknown_reason"]


def test_a_host_without_slurm_needs_only_the_url(cluster, budgettop):
    aim(budgettop, cluster, cluster.rest_url)
    budgets = budgettop("show", "--json", status=0).json()["budgets"]
    assert entry(budgets, "bio", "cpu")["limit_minutes"] == 100000


@pytest.mark.parametrize("source", ["libslurm", "rest", "both"])
def test_a_raise_changes_one_value_or_is_refused(cluster, budgettop, source):
    budgettop.use(cluster, source)
    expected, limit = cluster.dump(), cluster.limits("bio")["cpu"]
    result = budgettop("raise", "bio", "60min", "--yes")
    if source == "rest" and api_of(cluster) < 42:
        assert result.returncode == 1 and "safely before v0.0.42" in result.stderr
        assert cluster.dump() == expected
        return
    assert result.returncode == 0, result.stderr
    expected["bio"]["GrpTRESMins"] = f"cpu={limit + 60}"
    assert cluster.dump() == expected
    budgettop("undo", "--yes", status=0)
    assert cluster.limits("bio") == {"cpu": limit}


def test_jobs_count_for_the_rows_that_slurm_charges(cluster, budgettop):
    """Last of those that use this cluster: it leaves rows behind."""
    cluster.scontrol("create PartitionName=Big Nodes=hpc1 QOS=Grant")
    early = cluster.sbatch("-A paid -p Big -n 2 -t 10")
    cluster.wait_for_job(early, "RUNNING")
    cluster.sacctmgr("add user ana account=paid partition=Big")
    cluster.wait_for_job(cluster.sbatch("-A paid -p Big -n 1 -t 10"), "RUNNING")
    for source in ("libslurm", "both") + (("rest",) if api_of(cluster) >= 40 else ()):
        budgettop.use(cluster, source)
        shown = budgettop("show", "-aPn", "-A", "paid,qos:grant", "-o", "holder,running", status=0)
        assert shown.stdout.split() == ["paid|2", "paid/ana|1", "paid/ana/big|1", "qos:grant|3"]


def test_hidden_usage_is_hidden_alike(start_cluster, budgettop):
    private = start_cluster("PrivateData=usage,jobs", dbd_conf="PrivateData=users,accounts")
    if api_of(private) < 40:
        sources = ["both"]  # slurmrestd alone has no usage to hide
    else:
        sources = ["both", "rest"]
    private.sacctmgr("add coordinator account=bio names=pi_bio")
    for user in ("ana", "pi_bio"):
        reference = associations(show(budgettop, private, "libslurm", user=user))
        assert "hidden" in {row["limit_state"] for row in reference}
        for source in sources:
            # Without the policy, and with no usage yet, a state may be "unseen".
            shown = associations(show(budgettop, private, source, user=user))
            assert without(shown, "state") == without(reference, "state")

    private.wait_for_job(private.sbatch("-A bio -t 10", user="ben"), "RUNNING")
    for source in sources:
        budgettop.use(private, source)
        counts = budgettop("show", "-Pn", "-o", "holder,running", user="ana", status=0).stdout
        assert "science|hidden" in counts.split()
        if api_of(private) >= 40:
            assert "no association for you" in budgettop("show", user="labrest", status=1).stderr
