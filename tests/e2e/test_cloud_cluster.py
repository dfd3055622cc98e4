"""`init`, `cloud` and the Cloud pane on a real cluster."""

import datetime
import json
import re

import pytest

from harness import wait_for
from harness.price_lists import PriceLists, aws_capacity_block, aws_product, azure_row

SLURM_CONF_LINES = "JobAcctGatherType=jobacct_gather/linux\nJobAcctGatherFrequency=1"
FIELDS = "JobID,JobName,Account,User,QOS,State,Start,Elapsed,AllocTRES,ReqMem,MaxRSS,NTasks"
SINCE = str(datetime.date.today() - datetime.timedelta(days=45))
RATES = "[money]\ntres = cpu\nprice = 0.06\n[account science]\ntres = billing\nprice = 0.01"


@pytest.fixture
def lists(budgettop):
    with PriceLists() as served:
        served.aws = [
            aws_capacity_block("hpc6id.32xlarge", 64),
            aws_product("hpc6id.32xlarge", 6.0352, 64),
            aws_product("c6i.32xlarge", 5.824, 128),
            aws_product("g5.12xlarge", 6.0, 48),
        ]
        budgettop.config.unlink()
        yield served.aim(budgettop)


def init(budgettop, *args, status=0, **options):
    return budgettop("init", *args, "--journal", budgettop.journal, status=status, **options)


def settings(budgettop):
    return dict(re.findall(r"(?m)^(\w+) = (.*)", budgettop.config.read_text()))


def write_fleet(budgettop, **queues):
    def resource(instance):
        return {"Api": "run-instances", "Instances": [{"InstanceType": instance}]}

    fleet = {queue: {"nodes": resource(instance)} for queue, instance in queues.items()}
    budgettop.write("parallelcluster_slurm_resume.conf", "[slurm_resume]\nregion = eu-north-1\n")
    return budgettop.write("fleet-config.json", json.dumps(fleet))


@pytest.mark.releases
def test_a_thousand_dollars_become_the_workshops_limit(cluster, budgettop, lists):
    result = init(budgettop, "--instance", "hpc6id.32xlarge", "--region", "eu-north-1")
    assert len(lists.requests) == 2 and budgettop.journal.exists()
    assert "AccountingStorageEnforce=associations,limits,qos,safe" in result.stdout
    budgettop("set", "pcdefault", "1000", "--yes", status=0)
    assert cluster.limits("pcdefault") == {"cpu": 572640}


def test_init_divides_by_slurms_cpus_and_says_so(cluster, budgettop, lists):
    result = init(budgettop, "--fleet-config", write_fleet(budgettop, compute="c6i.32xlarge"))
    assert (settings(budgettop)["price"], settings(budgettop)["safety"]) == ("5.824 / 64", "0.9")
    assert "differs from its 128 vCPUs" in result.stdout


def test_init_prints_weights_at_which_a_node_bills_its_price(cluster, budgettop, lists):
    fleet = write_fleet(budgettop, compute="hpc6id.32xlarge", gpu="g5.12xlarge")
    printed = init(budgettop, "--fleet-config", fleet).stdout.partition("Wrote ")[0]
    weights = dict(re.findall(r'PartitionName=(\w+) TRESBillingWeights="(.*)"', printed))
    assert settings(budgettop)["tres"] == "billing"
    gpu_cpus = re.search(r"CPUTot=(\d+)", cluster.run("scontrol", "show", "node", "gpu1").stdout)[1]
    for queue, held, hourly in [
        ("compute", "cpu=64", "6.04"),
        ("gpu", f"cpu={gpu_cpus}", "6.00"),
        ("gpu", "cpu=1,gres/gpu=4", "6.00"),
    ]:
        asked = ("quote", "--weights", weights[queue], "--alloc", held, "--max-tres", "--json")
        assert budgettop(*asked, status=0).json()["quotes"][0]["per_hour"] == hourly


def test_init_advises_one_set_of_weights_for_a_queue(cluster, budgettop, lists):
    fleet = write_fleet(budgettop, compute="hpc6id.32xlarge", gpu="g5.12xlarge")
    printed = init(budgettop, "--fleet-config", fleet).stdout
    assert re.findall(r"PartitionName=(\w+) TRESBillingWeights", printed) == ["compute", "gpu"]
    assert "qos,safe\n" in printed and printed.endswith("and check:\n    budgettop doctor\n")


def test_init_takes_an_instance_for_each_partition(cluster, budgettop, lists):
    region = ["--region", "eu-north-1"]
    twice = init(budgettop, "--instance=hpc6id.32xlarge", "--instance=g5.12xlarge", status=2)
    assert "as PARTITION=TYPE" in twice.stderr
    assert "no partition 'gpus'" in init(budgettop, "--instance=gpus=g5.12xlarge", status=1).stderr
    result = init(budgettop, "--instance=hpc6id.32xlarge", "--instance=gpu=g5.12xlarge", *region)
    weights = dict(re.findall(r'PartitionName=(\w+) TRESBillingWeights="(.*)"', result.stdout))
    for queue, held, hourly in ("compute", "cpu=64", "6.04"), ("gpu", "gres/gpu=4", "6.00"):
        asked = ("quote", "--weights", weights[queue], "--alloc", held, "--max-tres", "--json")
        assert budgettop(*asked, status=0).json()["quotes"][0]["per_hour"] == hourly
    assert "Partition thin has no --instance" in result.stdout and "vCPUs" not in result.stderr


@pytest.mark.parametrize(
    "instance, vcpus, matches",
    [
        ("c5.xlarge", 4, False),
        ("c5.48xlarge", 192, False),
        ("c5.32xlarge", 128, True),
        ("Standard_D4s_v5", 4, False),
        ("Standard_F4s_v2", 4, False),
        ("Standard_D64s_v5", 64, True),
    ],
)
def test_init_warns_of_a_size_that_is_not_the_nodes(
    cluster, budgettop, lists, instance, vcpus, matches
):
    lists.aws = [aws_product(instance, 1, vcpus, "francecentral")]
    lists.azure = [azure_row(instance.removeprefix("Standard_"), 1)]
    args = ["--instance", instance, "--region", "francecentral", "--endpoint", lists.url]
    warning = f"a {instance} has {vcpus} vCPUs, but the nodes of compute have 64 CPUs"
    assert (warning in init(budgettop, *args, "--dry-run").stderr) != matches


def test_init_gives_a_default_with_a_weight_on_memory(start_cluster, budgettop, lists):
    budgettop.use(start_cluster("DefMemPerCPU="))
    args = ["--instance=hpc6id.32xlarge", "--instance=gpu=g5.12xlarge", "--region=eu-north-1"]
    printed = init(budgettop, *args, "--dry-run").stdout
    assert re.search(r'PartitionName=compute \S+Mem=\S+" DefMemPerCPU=16384', printed)


def test_init_passes_on_that_pages_are_missing(budgettop, lists):
    page = {"Items": [azure_row("F4s_v2", 0.202)], "NextPageLink": "https://example.invalid/2"}
    saved = budgettop.write("page.json", json.dumps(page))
    result = init(budgettop, "--instance", "Standard_F4s_v2", "--cpus", "4", "--from", saved)
    assert "pages are missing" in result.stderr


def test_init_and_doctor_say_that_a_cpu_price_ignores_gpus_and_weights(cluster, budgettop, lists):
    words = "budgets are kept in cpu, which ignores the cluster's GPUs and billing weights"
    assert words in init(budgettop, "--price", "0.05", "--dry-run").stderr
    assert words in " ".join(init(budgettop, "--price", "0.05").stdout.split())
    findings = budgettop("doctor", "--json").json()["findings"]
    (fix,) = [found["mend"] for found in findings if found["code"] == "tres-ignores-weights"]
    command = fix.partition("#")[0].replace("PRICE", "2").split()[1:]
    assert "tres = billing" in budgettop(*command, status=0).stdout
    budgettop.configure("[money]\ntres = billing\nprice = 0.00005")
    assert "tres-ignores-weights" not in budgettop("doctor", "--json").stdout


def test_init_without_a_cluster_still_writes(budgettop, lists):
    result = init(budgettop, "--instance", "c6i.32xlarge", "--region", "eu-north-1")
    assert settings(budgettop)["price"] == "5.824 / 128"
    assert "no cluster to examine" in result.stderr and "128 vCPUs" in result.stdout


def test_init_keeps_chinas_currency(budgettop, lists):
    lists.aws = [aws_product("c5.large", 0.493, 2, "cn-north-1", "CNY")]
    lists.signing_region = "cn-northwest-1"
    init(budgettop, "--instance", "c5.large", "--region", "cn-north-1")
    assert (settings(budgettop)["currency"], settings(budgettop)["price"]) == ("CNY", "0.493 / 2")


def test_init_from_azure_needs_a_count_of_cpus(budgettop, lists):
    lists.azure = [azure_row("F4s_v2", 0.202)]
    asked = ("--instance", "Standard_F4s_v2", "--region", "francecentral", "--endpoint", lists.url)
    assert "give --cpus" in init(budgettop, *asked, status=1).stderr
    assert not budgettop.config.exists()
    init(budgettop, *asked, "--cpus", "4")
    assert settings(budgettop)["price"] == "0.202 / 4"


def test_init_writes_only_a_sound_and_new_file(budgettop, lists):
    for wrong in "cheap", "0.05\n[rest]", "":
        init(budgettop, "--price", wrong, status=2)
    assert "price = 0.05" in init(budgettop, "--price", "0.05", "--dry-run").stdout
    assert not budgettop.config.exists()
    init(budgettop, "--price", "0.05", "--currency", "EUR", "--tres", "billing")
    written = settings(budgettop)
    assert (written["currency"], written["tres"], written["safety"]) == ("EUR", "billing", "1")
    assert "never writes over" in init(budgettop, "--price", "9", status=1).stderr
    assert settings(budgettop) == written


def sacct(cluster, *args):
    return cluster.run("sacct", "-a", "-D", "-S", SINCE, "-E", "now", *args).stdout


@pytest.fixture(scope="module")
def history(cluster):
    """A month of plain jobs, and today's awkward ones. Gives the ids that must be priced."""
    cluster.past()
    requeued = cluster.sbatch("-A pcdefault -n 2")
    steps = cluster.sbatch("-A pcdefault -N 2 -n 4 --mem 1G", script="srun sleep 3")
    gpu = cluster.sbatch("-A pcdefault -p gpu --gres gpu:titanrtx:2", script="sleep 2")
    array = cluster.sbatch("-A pcdefault -a 1-2 -J 'a|b;c,d'", script="sleep 2; exit 1")
    cluster.sbatch("-A pcdefault -a 1-5 --hold")
    cluster.run("scancel", cluster.sbatch("-A pcdefault --hold"))

    # A run that ends before the database hears of its start is stored without an allocation.
    def has_run_a_while():
        columns = ("-o", "State,ElapsedRaw,AllocTRES")
        stored = sacct(cluster, "-j", str(requeued), "-XnP", *columns)
        return re.match(r"RUNNING\|([2-9]|\d\d+)\|.*cpu=", stored)

    wait_for(has_run_a_while, "the database to hold the start of a job")
    cluster.run("scontrol", "requeuehold", requeued)
    ids = {str(requeued), str(steps), str(gpu), f"{array}_1", f"{array}_2"}

    def all_have_ended():
        lines = sacct(cluster, "-A", "pcdefault", "-nP", "-o", "JobID,State").splitlines()
        rows = [line.split("|") for line in lines]
        ended = {job for job, state in rows if state in ("COMPLETED", "FAILED", "REQUEUED")}
        return ids <= ended and all(state != "RUNNING" for _, state in rows)

    wait_for(all_have_ended, "the jobs to end")
    return ids


def by_id(report):
    """sacct's text is in order of submission, and its JSON of some releases in order of id."""
    return {**report, "jobs": sorted(report["jobs"], key=lambda job: job["id"])}


@pytest.mark.releases
def test_every_form_of_sacct_gives_the_databases_result(cluster, budgettop, history):
    budgettop.configure(RATES)
    common = ("cloud", "--include-failed", "--json")
    database = by_id(budgettop(*common, "--from", SINCE, status=0).json())
    jobs = {job["id"]: job for job in database["jobs"] if job["account"] == "pcdefault"}
    assert set(jobs) == history and float(database["total"]) > 1
    assert {job["gpus"] for job in jobs.values()} == {0, 2}
    assert any(job["memory_basis"] == "measured" for job in jobs.values())

    wide = FIELDS.replace("AllocTRES", "AllocTRES%100")
    forms = [
        (("-P", "-o", FIELDS), ()),
        (("-p", "-o", FIELDS), ()),
        (("-P", "-o", "ALL"), ()),
        (("-P", "--noconvert", "-o", FIELDS), ()),
        (("-P", "--delimiter", ",", "-o", FIELDS + ",ReqTRES"), ()),
        (("-P", "--delimiter", "|#", "-o", FIELDS), ()),
        (("-n", "-p", "-o", FIELDS), ("--columns", FIELDS)),
        (("-o", wide), ()),
        (("-n", "-o", wide), ("--columns", wide)),
        (("--json",), ()),
    ]
    for sacct_flags, flags in forms:
        text = sacct(cluster, *sacct_flags)
        read = by_id(budgettop(*common, "--input", "-", *flags, stdin=text, status=0).json())
        for key in "jobs", "total", "totals", "accounts", "comparison":
            assert read[key] == database[key], (sacct_flags, key, read["unpriced"])


def test_a_cut_allocation_is_not_guessed(cluster, budgettop, history):
    result = budgettop("cloud", "--input", "-", stdin=sacct(cluster, "-o", FIELDS), status=1)
    assert "AllocTRES is cut short" in result.stderr and "$" not in result.stdout


def test_dates_accounts_and_users_choose_the_jobs(cluster, budgettop, history):
    day = str(datetime.date.today() - datetime.timedelta(days=3))
    asked = ("cloud", "--from", day, "--to", day, "--json")
    jobs = budgettop(*asked, "-A", "science", status=0).json()["jobs"]
    assert sorted(job["user"] for job in jobs) == ["ana", "pi_chem"]
    assert len(budgettop(*asked, "-u", "ana", status=0).json()["jobs"]) == 1
    assert budgettop(*asked, "-A", "bio", status=0).json()["jobs"] == []
    assert "nowhere" in budgettop(*asked, "-A", "nowhere", status=1).stderr


def test_the_console_shows_the_commands_comparison(cluster, budgettop, console, history):
    budgettop.configure(RATES)
    report = budgettop("cloud", "-A", "chem", "--json", status=0).json()
    figures = [f"${float(report['comparison'][key]):,.2f}" for key in ("cluster", "aws", "azure")]
    screen = console()
    screen.wait_for("science")
    screen.type("/chem")
    screen.keys("Enter")
    with cluster.paused("slurmdbd"):
        screen.keys("c")
        screen.wait_for("Reading the job history")
    for figure in [*figures, report["instances"][0]["instance"]]:
        screen.wait_for(figure)
    screen.keys("v", "z")
    screen.wait_for("last 90 days")
    screen.wait_for("On Azure")


def submit_once_known(cluster, account):
    options = ("--parsable", "-A", account, "-o", "/dev/null", "--wrap", "sleep 5")
    return cluster.run("sbatch", *options, user="ana", check=False).stdout.strip()


def test_the_console_counts_the_commands_jobs(cluster, budgettop, console, history):
    """Among them are failed and requeued runs, and one of an account that has been deleted."""
    cluster.sacctmgr("add account closed")
    cluster.sacctmgr("add user ana account=closed")
    job = wait_for(lambda: submit_once_known(cluster, "closed"), "slurmctld to know the account")
    stored = ("-j", job, "-XnP", "-o", "State,AllocTRES")
    wait_for(lambda: re.match("COMPLETED.*cpu=", sacct(cluster, *stored)), "the job to end")
    cluster.sacctmgr("delete account closed")

    report = budgettop("cloud", "--json", status=0).json()
    assert job in [row["id"] for row in report["jobs"]] and report["failed_left_out"] >= 3
    assert budgettop("cloud", "-A", "root", "--json", status=0).json()["jobs"] == report["jobs"]
    cluster.set_limits("root", "cpu=999999999")  # so that the console lists it
    screen = console(size=(200, 50))
    screen.wait_for("root", "science")
    screen.keys("g", "c")
    screen.wait_for(
        "root  last 30 days",
        f" {len(report['jobs'])} completed jobs",
        f"${float(report['total']):,.2f}",
        f"Ended without completing: {report['failed_left_out']} ",
    )


def test_the_demos_console_counts_the_commands_jobs(budgettop, console):
    def counts_agree():
        report = budgettop("--demo", "cloud", "-A", "engineering", "--json", status=0).json()
        screen = console("--demo")
        screen.wait_for("science")
        screen.keys("g", "c")
        screen.wait_for("engineering", "completed jobs")
        return f" {len(report['jobs']):,} completed jobs" in screen.screen()

    wait_for(counts_agree, "two looks at the demo between which no job ends")


def test_a_steps_memory_stays_on_its_node_from_every_source(cluster, budgettop, history):
    """The database is told that the batch step of the job with two nodes used 28 GiB."""
    (job,) = [row["id"] for row in budgettop("cloud", "--json").json()["jobs"] if row["nodes"] == 2]
    cluster.sql(
        f"update lab_step_table set tres_usage_in_max = '2={28 << 30}' where step_name = 'batch'"
        f" and job_db_inx in (select job_db_inx from lab_job_table where id_job = {job})"
    )
    reports = [budgettop("cloud", "--json", status=0)]
    for form in ("--json",), ("-P", "-o", FIELDS):
        reports.append(budgettop("cloud", "--input", "-", "--json", stdin=sacct(cluster, *form)))
    for report in reports:
        (row,) = [row for row in report.json()["jobs"] if row["id"] == job]
        assert (row["count"], row["instance"]) == (2, "r7i.xlarge")
