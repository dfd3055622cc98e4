"""What the books ask of a source: GrpJobs, jobs by their ids, and QOS that clusters share."""

import pytest

from harness import wait_for
from harness.source import ask, read

pytestmark = pytest.mark.releases


def write(budgettop, *items, **options):
    return ask(budgettop, "write", "lab", *items, **options)


def through(cluster, budgettop, source):
    """The environment in which ask_source uses that source."""
    if source == "libslurm":
        return {}
    budgettop.use(cluster, source)
    return {"SOURCE_URL": cluster.rest_url, "WITH_LIBSLURM": "1" if source == "both" else None}


@pytest.mark.parametrize("holder", ["chem", "chem/ana", "qos:grant"])
def test_grpjobs_changes_with_a_limit_and_is_cleared_alone(cluster, budgettop, holder):
    before = cluster.dump()
    write(budgettop, f"setting|{holder}|GrpJobs||0", f"set|{holder}|node|none|7")
    assert cluster.dump()[holder]["GrpJobs"] == "0"
    for source in ("libslurm", "rest"):
        rows = read(budgettop, env=through(cluster, budgettop, source))["holders"]
        assert {name: row["max_jobs"] for name, row in rows.items() if "max_jobs" in row} == {
            holder: 0
        }
    counters = read(budgettop)["holders"][holder]["counters"]
    assert {"tres": "node", "limit_minutes": 7} in counters
    assert ask(budgettop, "stored", "lab", f"setting|{holder}|GrpJobs|5|6").json() == [["0", "6"]]

    stale = write(budgettop, f"set|{holder}|node|7|8", f"setting|{holder}|GrpJobs|3|4", status=1)
    assert "its GrpJobs was changed by someone else, from 3 to 0" in stale.stderr
    assert cluster.limits(holder)["node"] == 7
    write(budgettop, f"setting|{holder}|GrpJobs|0|")
    write(budgettop, f"set|{holder}|node|7|none")
    assert cluster.dump() == before


def test_a_freeze_holds_jobs_and_why_says_so(cluster, budgettop):
    write(budgettop, "setting|science|GrpJobs||0")
    job = cluster.sbatch("-A chem -t 5")
    cluster.wait_for_job(job, "PENDING", "AssocGrpJobsLimit")
    assert "is held because science is frozen" in budgettop("why", job).stdout
    write(budgettop, "setting|science|GrpJobs|0|")
    cluster.wait_for_job(job, "RUNNING")
    cluster.cancel_jobs()


def test_slurmrestd_refuses_a_setting_before_it_writes(cluster, budgettop):
    before, rest = cluster.dump(), through(cluster, budgettop, "rest")
    assert read(budgettop, env=rest)["cluster"]["writes_by_row"]
    refused = write(budgettop, "setting|bio|GrpJobs||0", "set|bio|node|none|7", env=rest, status=1)
    assert "cannot change GrpJobs safely; use --source libslurm" in refused.stderr
    assert cluster.dump() == before
    both = through(cluster, budgettop, "both")
    assert "writes_by_row" not in read(budgettop, env=both)["cluster"]


def test_jobs_are_found_by_their_ids(cluster, budgettop):
    plain = cluster.sbatch("-t 1", script="true")
    array = cluster.sbatch("-t 1 --array=1-3", script="true")
    mixed = cluster.sbatch("-t 1 -n 1 : -t 1 -n 1", script="true")

    def found(ids, env=None):
        return {run["label"]: run for run in ask(budgettop, "jobs", ids, env=env).json()}

    def have_ended():
        runs = found(f"{plain},{array},{mixed}").values()
        return len(runs) == 6 and all("end_time" in run for run in runs)

    wait_for(have_ended, "the jobs' records")
    for source in ("libslurm", "rest"):
        env = through(cluster, budgettop, source)
        assert found(plain, env)[plain]["id"] == int(plain)
        assert set(found(array, env)) == {f"{array}_{task}" for task in (1, 2, 3)}
        assert set(found(mixed, env)) == {f"{mixed}+0", f"{mixed}+1"}
        assert set(found(f"{array}_2,{mixed}+1,99999", env)) == {f"{array}_2", f"{mixed}+1"}
        assert len(ask(budgettop, "jobs", f"{array}_2,{array}", env=env).json()) == 3
        assert '"1x" is not a job' in ask(budgettop, "jobs", "2,1x", env=env, status=1).stderr

    cluster.sacctmgr(f"modify job where jobid={plain} set comment=harmless")
    assert "is_edited" not in found(plain)[plain]
    if cluster.release >= "25.11":
        cluster.sacctmgr(f"modify job where jobid={plain} set tres=cpu=9")
        runs = found(f"{plain},{array}")
        assert [label for label, run in runs.items() if run.get("is_edited")] == [plain]


def test_a_qos_is_shared_once_another_cluster_may_use_it(cluster, budgettop):
    def shared(source):
        names = ask(budgettop, "shared", "qos", env=through(cluster, budgettop, source)).json()
        return sorted(names.split(",")) if names else []

    assert shared("libslurm") == shared("rest") == []
    cluster.sacctmgr("add cluster other")
    cluster.sacctmgr("add account paid cluster=other")
    assert shared("libslurm") == shared("rest") == ["normal"]
    cluster.sacctmgr("modify account paid where cluster=other set qos+=grant")
    assert shared("libslurm") == shared("rest") == ["grant", "normal"]
