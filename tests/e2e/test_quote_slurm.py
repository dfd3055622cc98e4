"""quote against the billing and the allocation that real Slurm gives to seeded random jobs.

Each case has a partition and idle nodes of its own. They are cloud nodes that never come up: Slurm
allocates and bills a job before it powers its nodes on, so all cases run at once with no slurmd.
"""

import random
import re
import shlex
from typing import NamedTuple

import pytest

from cluster import settings
from harness import wait_for

pytestmark = pytest.mark.releases

SLURM_CONF_LINES = """
    AccountingStorageTRES=gres/gpu,gres/gpu:titanrtx,gres/gpu:a100,license/matlab
    Licenses=matlab:100000
    PrivateData=cloud
    ResumeProgram=/bin/true
    SuspendProgram=/bin/true
    ResumeTimeout=3600
    ResumeRate=0
    SchedulerParameters=defer,sched_interval=2,default_queue_depth=1000
    SchedulerType=sched/builtin
"""

PARTITIONS_PER_REQUEST = 5
GPU_TYPES = ["a100", "titanrtx"]
DOUBTS = re.compile("releases of Slurm differ|more or fewer sockets")
MB = {"": 1, "M": 1, "G": 1024, "T": 1024**2}


class Case(NamedTuple):
    partition: str
    conf: str
    gpu: str


def random_weights(rng):
    def number(scale):
        return f"{rng.uniform(0, scale):.{rng.randrange(5)}f}"

    scale = rng.choice([1, 3, 100, 5000])
    memory = rng.choice(
        [f"{number(scale)}G", f"{number(scale)}g", f"{number(scale * 300)}T", number(0.01), "1e-3M"]
    )
    items = [
        f"CPU={number(scale)}",
        f"Mem={memory}",
        f"node={number(scale * 4)}",
        f"GRES/gpu={number(scale * 8)}",
        f"gres/gpu:a100={number(scale * 8)}",
        f"gres/gpu:titanrtx={number(scale * 8000)}K",
        f"License/matlab={number(scale)}",
    ]
    return ",".join(rng.sample(items, rng.randrange(len(items) + 1)))


def random_case(rng, name, cluster):
    gpu = rng.choice(GPU_TYPES)
    node = [
        # No packet is sent to a node that is powering up; the port is one that the cluster holds.
        f"NodeName={name}n[1-2] State=CLOUD NodeAddr=127.0.0.1,127.0.0.1",
        f"Port={cluster.port('slurmdbd') - 1} Gres=gpu:{gpu}:4",
        f"Sockets=2 CoresPerSocket={rng.choice([12, 16])} ThreadsPerCore={rng.choice([1, 2])}",
        f"RealMemory={rng.randrange(150000, 250000)} MemSpecLimit={rng.choice([0, 1024, 3000])}",
    ]
    defaults = [
        *["", "", "DefMemPerCPU=2000", "DefMemPerNode=9000", "DefMemPerGPU=7000"],
        *["DefCpuPerGPU=3", "MaxMemPerCPU=4000", "OverSubscribe=EXCLUSIVE", "DefMemPerCPU=0"],
    ]
    partition = f"PartitionName={name} Nodes={name}n[1-2] SuspendTime=3600 {rng.choice(defaults)}"
    if weights := random_weights(rng):
        partition += f' TRESBillingWeights="{weights}"'
    return Case(name, f"{' '.join(node)}\n{partition}\n", gpu)


def random_options(rng):
    count, cpus, gpus = rng.randint(1, 6), rng.randint(1, 3), rng.randint(1, 3)
    tasks = [
        *["", f"-n {count}", f"-c {count}", f"-n {count} -c {cpus}", f"-N 2 -c {cpus}"],
        *[f"-N 2 --ntasks-per-node {count}", f"-N 2 -n {count + 1}", f"-n {count * 8}"],
    ]
    memory = [
        *["", "", "--mem 0", f"--mem {rng.randint(1, 40)}G", f"--mem={rng.randint(500, 60000)}"],
        f"--mem-per-cpu {rng.randint(100, 3000)}M",
    ]
    extras = [
        *["", "", "--exclusive", f"-L matlab:{count}", "--hint=nomultithread"],
        *[f"--gres gpu:{gpus}", f"--gres=gpu:{gpus}", f"--gpus-per-node {gpus}"],
    ]
    return " ".join(filter(None, map(rng.choice, (tasks, memory, extras))))


# Every seed has these too, as random choice seldom meets them.
RARE_OPTIONS = [
    "--gres gpu:a100:2",
    "-G 6 -N 2",
    "-G titanrtx:3 --mem-per-gpu 5G",
    "-n 3 --gpus-per-task 1",
    "--gres gpu:2 --cpus-per-gpu 5",
    "--gres gpu:1 --exclusive",
    "-n 3 --ntasks-per-core 1",
    "-n 2 --mem-per-cpu 9000",
    "--mincpus 5",
    "--mincpus 3 -n 1",
    "-N 1-2 --mem 9G",
    "-n 12 --ntasks-per-node 6",
    "-N 1 --cores-per-socket 3 --sockets-per-node 2",
    "-N 2 --threads-per-core 1 --ntasks-per-node 4 --ntasks-per-socket 2",
    "--cores-per-socket 14",
    "-n 3 --hint compute_bound",
    "-G 4 --gpus-per-node 2",
    "--gres gpu:1 --mem-per-gpu 0",
]
PER_TASK_OPTIONS = [
    "-n 2 --tres-per-task gres/gpu:1",
    "-n 3 --tres-per-task cpu=2,gres/gpu:a100=1",
    "-n 3 --tres-per-task license/matlab=2",
]


@pytest.fixture(scope="module")
def rebuild(cluster):
    """rebuild(lines, cases) restarts the controller with those cases, and with no jobs."""
    gres_conf = cluster.folder / "gres.conf"
    plain, plain_gres = cluster.slurm_conf.read_text(), gres_conf.read_text()

    (cluster.folder / "submit.conf").write_text(plain)

    def gres_line(gpu, cases):
        nodes = ",".join(f"{case.partition}n[1-2]" for case in cases if case.gpu == gpu)
        return f"NodeName={nodes} Name=gpu Type={gpu} File={cluster.folder}/gpu[0-3]\n"

    def restart(lines, cases):
        cluster.kill("slurmctld")
        for state in ("job", "node", "part"):
            for path in (cluster.folder / "state").glob(f"{state}_state*"):
                path.unlink()
        cluster.slurm_conf.write_text(settings.merge(plain, lines, *(c.conf for c in cases)))
        gres_conf.write_text(plain_gres + "".join(gres_line(gpu, cases) for gpu in GPU_TYPES))
        cluster.restart("slurmctld")

    return restart


def counts(tres):
    found = re.findall(r"([^,=]+)=([\d.]+)([MGT]?)", tres)
    return {name: round(float(count) * MB[unit]) for name, count, unit in found}


def allocations(cluster, partitions):
    """AllocTRES by partition, once each has a job that has been given its nodes."""
    found = {}

    def all_have_started():
        listing = cluster.run("squeue", "-h", "-t", "CF,R", "-O", "Partition:20,tres-alloc:300")
        found.update(line.split() for line in listing.stdout.splitlines())
        return found.keys() >= partitions

    wait_for(all_have_started, lambda: f"jobs to start in {partitions - found.keys()}")
    return {partition: counts(tres) for partition, tres in found.items()}


def submit(cluster, partition, options):
    # sbatch would spend most of its time reading the cases' nodes.
    command = ["env", f"SLURM_CONF={cluster.folder}/submit.conf", "sbatch"]
    command += ["-A", "pcdefault", "-o", "/dev/null", "--wrap", "true", "-p", partition]
    return cluster.run(*command, *shlex.split(options), user="ana", check=False).returncode == 0


def compare(cluster, budgettop, rebuild, lines, request_count):
    """Return how many jobs got just what was quoted. None may run that quote refuses."""
    rng = random.Random(lines)
    requests = RARE_OPTIONS + [random_options(rng) for _ in range(request_count)]
    requests += PER_TASK_OPTIONS if cluster.release >= "24.05" else []
    groups = [
        [random_case(rng, f"p{i}x{j}", cluster) for j in range(PARTITIONS_PER_REQUEST)]
        for i in range(len(requests))
    ]
    rebuild(lines, [case for group in groups for case in group])

    quotes = {}
    for number, (options, group) in enumerate(zip(requests, groups)):
        names = [case.partition for case in group]
        source = ["--slurm-conf", cluster.slurm_conf] if number % 4 else []
        result = budgettop("quote", "--json", "-p", ",".join(names), *shlex.split(options), *source)
        assert result.returncode == 0 or "cannot quote the job" in result.stderr
        if result.returncode == 0:
            quotes.update({quote["partition"]: quote for quote in result.json()["quotes"]})

    accepted = {
        case.partition
        for options, group in zip(requests, groups)
        for case in group
        if submit(cluster, case.partition, options)
    }
    firm = {
        name: quote
        for name, quote in quotes.items()
        if quote["billing"] is not None and not DOUBTS.search(quote["note"] or "")
    }
    given = allocations(cluster, accepted & firm.keys())
    wrong = []
    for options, group in zip(requests, groups):
        for case in group:
            quote, real = quotes.get(case.partition, {}), given.get(case.partition)
            if case.partition in firm:
                quoted = {"billing": quote["billing"], **counts(quote["allocation"])}
                agrees = quoted == {"billing": 0, **(real or {})}
            else:
                agrees = quote.get("billing") is not None or real is None
            if not agrees:
                wrong.append(f"{options}\n{case.conf}Slurm: {real}\nquote: {quote}\n")
    assert not wrong, f"{len(wrong)} quotes differ:\n" + "\n".join(wrong)
    return len(firm)


@pytest.mark.parametrize("flags", ["", "MAX_TRES", "MAX_TRES_GRES"], ids=lambda f: f or "sum")
def test_200_random_jobs_bill_as_quoted(cluster, budgettop, rebuild, flags):
    if flags == "MAX_TRES_GRES" and cluster.release < "25.05":
        pytest.skip("MAX_TRES_GRES came with Slurm 25.05")
    assert compare(cluster, budgettop, rebuild, f"PriorityFlags={flags}", 37) >= 200


@pytest.mark.parametrize(
    "units", ["CR_CPU_Memory", "CR_Core", "CR_Socket_Memory", "CR_Core_Memory,CR_ONE_TASK_PER_CORE"]
)
def test_other_units_of_allocation(cluster, budgettop, rebuild, units):
    assert compare(cluster, budgettop, rebuild, f"SelectTypeParameters={units}", 2) >= 30


def test_a_default_of_no_memory(cluster, budgettop, rebuild):
    assert compare(cluster, budgettop, rebuild, "DefMemPerCPU=0", 2) >= 30


def test_gpus_by_the_socket_fall_in_the_quoted_range(cluster, budgettop, rebuild):
    options = {
        f"s{gpus}x{sockets}x{tasks}": f"-N 1 -n {tasks} --gpus-per-socket {gpus} "
        f"--sockets-per-node {sockets}"
        for gpus in (1, 2)
        for sockets in (1, 2)
        for tasks in (1, 2, 20)
    }
    weighted = "SuspendTime=3600 TRESBillingWeights=GRES/gpu=1"
    cases = [random_case(random.Random(name), name, cluster) for name in options]
    rebuild(
        "", [case._replace(conf=re.sub("SuspendTime.*", weighted, case.conf)) for case in cases]
    )
    assert all(submit(cluster, name, options[name]) for name in options)
    for name, given in allocations(cluster, set(options)).items():
        result = budgettop("quote", "--json", "-p", name, *options[name].split(), status=0)
        (quote,) = result.json()["quotes"]
        assert quote["lowest_billing"] <= given["billing"] <= quote["highest_billing"], name


def test_a_job_above_max_mem_per_node_never_starts(cluster, budgettop, rebuild):
    options = {
        "fits": "--mem 16000",
        "unplaced": "-n 12 --mem-per-cpu 2000",
        "above": "--mem 16001",
        "placed": "-N 1 -n 12 --mem-per-cpu 2000",
    }
    cases = [random_case(random.Random(1), name, cluster) for name in options]
    limited = "SuspendTime=3600 MaxMemPerNode=16000"
    cases = [case._replace(conf=re.sub("SuspendTime.*", limited, case.conf)) for case in cases]
    rebuild("MaxMemPerCPU=1000", cases)
    for name in options:
        assert submit(cluster, name, options[name])

    given = allocations(cluster, {"fits", "unplaced"})
    for name in ("fits", "unplaced"):
        result = budgettop("quote", "--json", "-p", name, *options[name].split(), status=0)
        (quote,) = result.json()["quotes"]
        assert {"billing": quote["billing"], **counts(quote["allocation"])} == given[name]

    def held():
        listing = cluster.run("squeue", "-h", "-t", "PD", "-p", "above,placed", "-o", "%r")
        return listing.stdout.split() == ["MaxMemPerLimit"] * 2

    wait_for(held, "Slurm to hold both jobs")
    for name in ("above", "placed"):
        result = budgettop("quote", "-p", name, *options[name].split(), status=1)
        assert "MaxMemPerNode is 16000" in result.stderr


def test_the_brief_line_warns_of_a_kill(start_cluster, budgettop):
    """On a cluster of its own, as the other tests leave random nodes behind."""
    cluster = start_cluster("")
    budgettop.use(cluster)
    cluster.sacctmgr("add account brief GrpTRESMins=cpu=30")
    cluster.sacctmgr("add user ben account=brief")
    wait_for(lambda: "UserName=ben" in cluster.scontrol("show assoc_mgr accounts=brief"), "ben")
    words = ["quote", "--brief", "-A", "brief", "-n", "2", "-t", "60"]
    line = budgettop(*words, user="ben", status=0).stdout
    assert line.endswith(
        "Warning: it will be killed if the budget runs out; "
        "the cpu budget of brief lasts for -t 15:00.\n"
    )
