"""`cloud --input`, on files that are written here."""

import csv
import io
import os
import pty
import subprocess

import pytest

from harness import wait_for

HEADER = "JobID|JobName|Account|User|State|Start|Elapsed|AllocTRES|ReqMem|MaxRSS|NTasks"
FAMILY_2020 = ("--fit", "family", "--catalog", "2020")


def rows(job, cpus, minutes, rss="", nodes=1, gpus=0, state="COMPLETED", account="chem", mem=""):
    tres = f"billing={cpus * 10},cpu={cpus}," + f"gres/gpu={gpus}," * (gpus > 0) + f"node={nodes}"
    time = f"2026-07-01T10:00:00|{minutes // 60:02}:{minutes % 60:02}:00"
    return [
        f"{job}|run|{account}|ana|{state}|{time}|{tres}|{mem}||",
        f"{job}.batch|batch|{account}||{state}|{time}|cpu={cpus},node=1||{rss}|1",
    ]


PUBLISHED = [
    *rows(1, 32, 167, "3801005K", nodes=4, gpus=16),
    *rows(2, 4, 12, "8005K"),
    *rows(3, 400, 11, "45985009K", nodes=10, account="bio"),
    *rows(4, 40, 12, "8005K"),
    *rows(5, 10, 2, "7327K", gpus=8),
]


@pytest.fixture
def cloud(budgettop):
    def run(lines, *args, header=HEADER, status=0, **options):
        text = "".join(f"{line}\n" for line in ([header] if header else []) + lines)
        return budgettop("cloud", "--input", "-", *args, stdin=text, status=status, **options)

    return run


def fits(result):
    return [(job["count"], job["instance"], job["cost"]) for job in result.json()["jobs"]]


def test_the_calculators_published_results(cloud):
    result = cloud(PUBLISHED, *FAMILY_2020, "--json")
    assert fits(result) == [
        (4, "p3.8xlarge", "159.84"),
        (1, "c5.xlarge", "0.05"),
        (25, "c5.4xlarge", "3.70"),
        (1, "c5.12xlarge", "0.49"),
        (1, "p3.16xlarge", "0.96"),
    ]
    memories = [job["memory_mb"] for job in result.json()["jobs"]]
    assert memories == ["4181.11", "8.81", "50583.51", "8.81", "8.06"]
    split = cloud(PUBLISHED, *FAMILY_2020, "--any-nodes", "--json")
    assert fits(split)[3] == (5, "c5.2xlarge", "0.41")
    named = cloud(PUBLISHED, *FAMILY_2020, "--customer-facing", "--json")
    assert fits(named)[4] == (1, "GPU(large)", "0.96")
    on_azure = cloud(PUBLISHED, *FAMILY_2020, "--provider", "azure", "--json")
    assert fits(on_azure)[:2] == [(4, "NC24 v3", "159.84"), (1, "F4s v2", "0.05")]


def test_totals_add_unrounded_costs(cloud):
    report = cloud(PUBLISHED, *FAMILY_2020, "--json").json()
    assert report["total"] == "165.02"  # the lines add up to 165.04
    assert report["totals"] == [
        {
            "state": "ALL",
            "jobs": 5,
            "mean_minutes": 40.8,
            "mean_mb": 10958.06,
            "mean_mb_per_cpu": 112.74,
            "max_mb": 50583.51,
            "max_mb_per_cpu": 130.66,
            "cost": "165.02",
            "mean_cost": "33.01",
            "larger_jobs": 1,
            "more_node_jobs": 1,
        }
    ]
    dearest = {"count": 4, "instance": "p3.8xlarge", "jobs": 1, "minutes": 167, "cost": "159.84"}
    assert report["instances"][0] == dearest
    assert report["catalog"] == {"name": "2020", "date": "2020", "region": "London"}


def test_the_clusters_charge_stands_beside_both_clouds(budgettop, cloud):
    budgettop.configure("[money]\ntres=cpu\nprice=0.06\n[account bio]\ntres=billing\nprice=0.001")
    lines = rows(1, 4, 600, "1G") + rows(2, 2, 600, "1G", account="bio")
    accounts = cloud(lines, "--list", "accounts", "-P", "-o", "account,cluster,aws,azure").stdout
    assert accounts.split() == ["account|cluster|aws|azure", "bio|0.20|0.90|0.85"] + [
        "chem|2.40|1.79|1.70"
    ]
    assert [job["id"] for job in cloud(lines, "-A", "BIO", "--json").json()["jobs"]] == ["2"]
    assert cloud(lines, "-u", "ben", "--json").json()["jobs"] == []


def test_the_table_says_what_it_rests_on(cloud):
    shown = cloud(rows(1, 4, 60, mem="32G") + rows(2, 4, 60, state="FAILED")).stdout
    for fact in "r7i.xlarge", "32768.00*", "July 2026, us-east-1", "Run times are assumed equal":
        assert fact in shown
    assert "1 job had no measured memory" in shown and "1 job did not complete" in shown


def test_failed_jobs_are_priced_on_request_and_by_state(cloud):
    states = ["COMPLETED", "FAILED", "CANCELLED by 1234", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL"]
    states += ["REQUEUED", "RUNNING"]
    lines = [row for job, state in enumerate(states, 1) for row in rows(job, 2, 60, state=state)]
    assert len(fits(cloud(lines, "--json"))) == 1
    report = cloud(lines, "--include-failed", "--json").json()
    by_state = {row["state"]: row["jobs"] for row in report["totals"]}
    assert by_state == {"ALL": 7, **{state.split()[0]: 1 for state in states[:-1]}}
    assert [(row["line"], row["id"]) for row in report["unpriced"]] == [(16, "8")]


def test_bad_rows_are_named_by_line(cloud):
    lines = rows(1, 2, 60) + ["2|run|chem", "9.batch" + "|" * 10] + rows(3, 2, 60, "much")
    result = cloud(lines + rows(4, 2, 60), "--csv")
    assert [row["id"] for row in csv.DictReader(io.StringIO(result.stdout))] == ["1", "4"]
    for named in "line 4 is", "line 5 is", 'line 7 (job 3) is not priced: MaxRSS "much"':
        assert named in result.stderr
    assert "3 rows could not be priced" in result.stderr


def test_a_job_with_no_gpu_gets_one_only_to_stay_on_its_node(cloud):
    lines = rows(1, 64, 60, mem="1500G") + rows(2, 100, 60, mem="1500G")
    result = cloud(lines, "--provider", "azure", "--json")
    assert fits(result) == [(1, "ND96isr H100 v5", "98.32"), (2, "HB176rs v4", "14.40")]
    assert "1 job with no GPU would run on GPU instances" in result.stdout
    result = cloud(rows(3, 100, 60, mem="1800G"), "--provider", "azure", "--json")
    assert fits(result) == [(3, "E96s v5", "18.15")]


@pytest.mark.parametrize(
    "provider, cpus, gpus, mem, instance, cost",
    [
        ("aws", 8, 1, "32G", "g5.2xlarge", "12.12"),
        ("aws", 16, 1, "20G", "g5.4xlarge", "16.24"),
        ("aws", 4, 1, "100G", "g5.8xlarge", "24.48"),
        ("aws", 64, 1, "200G", "g5.16xlarge", "40.96"),
        ("aws", 64, 4, "300G", "g5.24xlarge", "81.44"),
        ("aws", 8, 0, "1000G", "x2idn.16xlarge", "66.69"),
        ("aws", 96, 0, "1500G", "x2idn.24xlarge", "100.04"),
        ("aws", 96, 0, "2000G", "x2idn.32xlarge", "133.38"),
        ("azure", 8, 1, "32G", "NC8as T4 v3", "7.52"),
        ("azure", 12, 1, "64G", "NC16as T4 v3", "12.04"),
        ("azure", 8, 0, "600G", "E96s v5", "60.48"),
        ("azure", 256, 0, "400G", "HB368rs v5", "198.00"),
    ],
)
def test_the_catalogue_has_the_sizes_in_between(cloud, provider, cpus, gpus, mem, instance, cost):
    result = cloud(rows(1, cpus, 600, gpus=gpus, mem=mem), "--provider", provider, "--json")
    assert fits(result) == [(1, instance, cost)]


def test_the_family_fit_names_a_size_among_those_that_it_takes(cloud):
    result = cloud(rows(1, 4, 60, gpus=4), "--fit", "family", "--customer-facing", "--json")
    assert fits(result) == [(1, "GPU(medium)", "5.68")]


def four_nodes(*steps):
    """Ten hours on four nodes of two CPUs. A step is its name, nodes, tasks and MaxRSS."""
    job = rows(1, 8, 600, nodes=4)[0]
    return [job] + [
        f"1.{name}|run|chem||COMPLETED||01:00|cpu={tasks},node={nodes}||{rss}|{tasks}"
        for name, nodes, tasks, rss in steps
    ]


@pytest.mark.parametrize(
    "steps, kept, split",
    [
        ([("batch", 1, 1, "28G")], (4, "r7i.xlarge", "10.59"), (1, "m7i.2xlarge", "4.04")),
        ([("interactive", 1, 1, "60G")], (4, "r7i.2xlarge", "21.17"), (1, "r7i.2xlarge", "5.30")),
        ([("0", 2, 4, "14G")], (4, "r7i.xlarge", "10.59"), (1, "r7i.2xlarge", "5.30")),
        ([("0", 4, 5, "9G")], (4, "r7i.xlarge", "10.59"), (1, "r7i.2xlarge", "5.30")),
        ([("extern", 4, 4, "7G")], (4, "m7i.large", "4.04"), (1, "m7i.2xlarge", "4.04")),
        (
            [("batch", 1, 1, "20G"), ("0", 4, 8, "10G")],
            (4, "r7i.xlarge", "10.59"),
            (3, "r7i.xlarge", "7.94"),
        ),
        # Five of 16 GiB would have the 80 GB, but only by cutting tasks.
        ([("0", 4, 8, "10G")], (4, "r7i.xlarge", "10.59"), (3, "r7i.xlarge", "7.94")),
    ],
)
def test_memory_stays_on_its_node_and_a_task_stays_whole(cloud, steps, kept, split):
    assert fits(cloud(four_nodes(*steps), "--json")) == [kept]
    assert fits(cloud(four_nodes(*steps), "--any-nodes", "--json")) == [split]


def test_a_steps_nodes_are_read_from_nnodes_too(cloud):
    lines = ["1|10:00:00|8|4||", "1.0|10:00:00|2|1|14G|2"]
    result = cloud(lines, "--json", header="JobID|Elapsed|NCPUS|NNodes|MaxRSS|NTasks")
    assert fits(result) == [(4, "r7i.xlarge", "10.59")]


def test_a_task_that_its_instance_cannot_hold_is_pointed_out(cloud):
    report = cloud(rows(1, 4, 60, "3000G") + rows(2, 4, 60), "--json").json()
    assert [job["id"] for job in report["jobs"]] == ["2"]
    assert "one of its tasks used more memory" in report["unpriced"][0]["reason"]
    by_family = cloud(four_nodes(("batch", 1, 1, "28G")), "--fit", "family").stdout
    assert "r7i.large" in by_family and "1 job had a task with more memory" in by_family


def test_a_catalogue_file(budgettop, cloud):
    budgettop.write(
        "own.csv",
        "instance,price_hour,vcpus,ram_gib,accelerators,accelerator_model,region,date\n"
        "small,0.1,4,8,0,NULL,mars-1,2026-01-01\n"
        "retired,NULL,4,8,0,NULL,,\n"
        "inference,0.2,4,16,1,Inferentia,,\n"
        "graphic,0.5,4,16,1,NVIDIA T4,,\n",
    )
    lines = rows(1, 4, 60) + rows(2, 4, 60, gpus=1) + rows(3, 12, 60)
    result = cloud(lines, "--catalog", "own.csv", "--json")
    assert fits(result) == [(1, "small", "0.10"), (1, "graphic", "0.50"), (3, "small", "0.30")]
    assert result.json()["catalog"] == {"name": "own.csv", "date": "2026-01-01", "region": "mars-1"}


def test_text_from_the_file_stays_text(cloud):
    lines = rows(1, 2, 60, account="=cmd()\x1b[2J")
    assert "\x1b" not in cloud(lines).stdout
    assert not next(csv.DictReader(io.StringIO(cloud(lines, "--csv").stdout)))["account"][0] == "="


@pytest.mark.parametrize(
    "lines, header, args, status, cause",
    [
        ([], None, (), 1, "it is empty"),
        (PUBLISHED, None, (), 1, "--columns"),
        (["# none", "nothing"], None, ("--columns", "JobID,Elapsed,NCPUS"), 1, "no line is a row"),
        (["7|01:00|4"], None, ("--columns", "JobID,State,NCPUS"), 1, "no column Elapsed"),
        (["7 01:00 4"], None, ("--columns", "JobID,Elapsed,NCPUS"), 1, "line 1: it has no delim"),
        ([], "JobID|State|AllocCPUS", (), 1, "no column Elapsed"),
        (PUBLISHED[1::2], HEADER, (), 1, "it is a step"),
        (rows(1, 2, 1, state="RUNNING") + rows(2, 2, 1, "?"), HEADER, (), 1, "because MaxRSS"),
        (["\r".join([HEADER, *PUBLISHED])], None, (), 1, "carriage return"),
        (["%YAML 1.1", "---"], None, (), 1, "--json or -P"),
        (["3_1_01:00_1"], "JobID_Elapsed_NCPUS", (), 1, "part of job ids"),
        ([], "JobID|State|Elapsed|NCPUS", ("-A", "chem"), 1, "no column Account"),
        (['{"jobs": [{"job_id": 1'], None, (), 1, "standard input"),
        (PUBLISHED, HEADER, ("--fit", "best"), 2, "cheapest or family"),
        (PUBLISHED, HEADER, ("--from", "2026-01-01"), 2, "give the dates to sacct"),
        (PUBLISHED, HEADER, ("--catalog", "2021"), 1, "2020 or a file, and there is no file 2021"),
    ],
)
def test_refusals_name_their_cause(cloud, lines, header, args, status, cause):
    result = cloud(lines, *args, header=header, status=status)
    assert cause in result.stderr and result.stdout == ""


def test_an_endless_line_is_refused_quickly(budgettop):
    budgettop.write("long.txt", HEADER + "\n" + "1|" * 20_000_000)
    result = budgettop("cloud", "--input", "long.txt", status=1, timeout=20, memory_mb=80)
    assert "line 2 is longer than 1 MiB" in result.stderr


def test_a_slow_input_shows_progress_on_a_terminal(budgettop):
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    process = budgettop.start("cloud", "--input", "-", stdout=subprocess.DEVNULL, stderr=terminal)
    process.stdin.write(HEADER + "\n")

    def progress_after_another_job():
        process.stdin.write("1|run|chem|ana|COMPLETED||00:01:00|cpu=1|||\n")
        process.stdin.flush()
        try:
            return b"Reading: " in os.read(screen, 1000)
        except BlockingIOError:
            return False

    wait_for(progress_after_another_job, "the progress line")
    process.stdin.close()
    assert process.wait(60) == 0
    os.close(screen)
    os.close(terminal)
