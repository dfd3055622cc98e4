"""Random accounts, QOS, partitions and jobs, built side by side on one cluster."""

import collections
import dataclasses
import random
import re

from cluster.waiting import wait_for

NODES_A_SCENE = 12


def slurm_conf(scene_count):
    """The backfill scheduler reserves whole nodes, even for a job that a budget then holds. So that
    scenes cannot stand in each other's way, each has nodes of its own, which never finish booting.
    No tick comes, so usage moves only when a job ends."""
    scheduling = (
        "sched_interval=1,batch_sched_delay=0,default_queue_depth=5000,"
        "bf_interval=1,bf_continue,bf_max_job_test=5000,bf_resolution=600"
    )
    nodes = f"c[1-{scene_count * NODES_A_SCENE}]"
    addresses = ",".join(["127.0.0.1"] * scene_count * NODES_A_SCENE)
    return f"""
        PriorityCalcPeriod=1000
        SchedulerParameters={scheduling}
        ResumeProgram=/bin/true
        SuspendProgram=/bin/true
        PrivateData=cloud
        ResumeRate=0
        ResumeTimeout=60000
        SuspendTime=60000
        NodeName=hpc1 CPUs=1000 RealMemory=2000000
        NodeName=hpc2 CPUs=1000 RealMemory=2000000
        NodeName={nodes} State=CLOUD CPUs=8 RealMemory=16000 NodeAddr={addresses}
        PartitionName=compute Nodes=gpu1,thin1 Default=YES AllowAccounts=pcdefault
        PartitionName=thin Nodes=thin1 AllowAccounts=pcdefault
        PartitionName=gpu Nodes=gpu1 AllowAccounts=pcdefault
        PartitionName=spend Nodes=hpc[1-2] TRESBillingWeights="cpu=600"
    """


USERS = ["ana", "ben", "pi_chem"]  # one may have a limit, one a QOS list, and the last has neither

KINDS = ["plain", "array", "het", "partitions", "qos", "time-min", "exclusive"]


@dataclasses.dataclass
class Job:
    """What is given to sbatch: one list of options, or one for each component."""

    user: str
    components: list
    tasks: int = 1
    id: str = ""
    is_booting: bool = False  # on nodes where Slurm kills nothing

    def options(self, *more):
        return " : ".join(" ".join([*words, *more]) for words in self.components)

    def qos(self):
        return next(word[2:] for word in self.components[0] if word.startswith("-q"))

    def needs_own_nodes(self):
        return len(self.components) > 1 or "--exclusive" in self.components[0]

    def __str__(self):
        return f"job {self.id} of {self.user}: {self.options()}"


class Scene:
    """A parent with two accounts, three QOS and up to three partitions, all its own."""

    def __init__(self, seed, has_qos_lists):
        self.seed = seed
        self.random = pick = random.Random(seed)
        self.has_qos_lists = has_qos_lists
        self.parent, self.account, self.sibling = (f"{word}{seed}" for word in ("top", "a", "b"))
        first, second, self.partition_qos = (f"q{seed}{letter}" for letter in "xyp")
        self.qos_settings = {
            name: f"UsageFactor={pick.choice([1, 1, 1, 0, 0.5, 2])} "
            + pick.choice(["", "", "Flags=OverPartQOS", "Flags=UsageFactorSafe"])
            for name in (first, second)
        } | {self.partition_qos: ""}
        lists = [["normal"], ["normal"], [first], ["normal", first], [first, second]]
        self.qos = dict.fromkeys(USERS, pick.choice(lists))
        if pick.random() < 0.3:
            self.qos["ben"] = pick.choice(lists)
        self.partitions = {f"plain{seed}": ""}
        if pick.random() < 0.6:
            masks = f"QoS={self.partition_qos}" if pick.random() < 0.5 else ""
            self.partitions[f"dear{seed}"] = f"TRESBillingWeights=cpu=3 {masks}"
        if pick.random() < 0.2:
            self.partitions[f"free{seed}"] = "TRESBillingWeights=cpu=0"
        self.limits = {}
        self.plans = []

    def __str__(self):
        return f"scene {self.seed}: {self.qos} {self.qos_settings} {self.partitions} {self.plans}"

    def accounting(self):
        """Lines for sacctmgr. The users are added to every scene's accounts at once."""
        usual = self.qos["pi_chem"]
        yield from (f"add qos {name} {settings}" for name, settings in self.qos_settings.items())
        yield f"add account {self.parent}"
        yield (
            f"add account {self.account},{self.sibling} parent={self.parent}"
            f" qos={','.join(usual)} defaultqos={usual[0]}"
        )

    def own_lists(self):
        own = self.qos["ben"]
        if own != self.qos["pi_chem"]:
            yield (
                f"modify user ben where account={self.account}"
                f" set qos={','.join(own)} defaultqos={own[0]}"
            )

    def partition_lines(self):
        accounts = f"AllowAccounts={self.parent},{self.account},{self.sibling}"
        for name, settings in self.partitions.items():
            yield f"create PartitionName={name} Nodes=hpc[1-2] {accounts} {settings}"

    def holders(self):
        associations = [self.parent, self.account, self.account, f"{self.account}/ana"]
        in_use = " ".join([*self.qos["ana"], *self.qos["ben"], *self.partitions.values()])
        return associations + [f"qos:{name}" for name in self.qos_settings if name in in_use] * 2

    def change_limits(self, usage, rooms):
        """Sets some limits to their usage and one of `rooms` more, and returns the changes."""
        pick = self.random
        chosen = [key for key in self.limits if pick.random() < 0.6]
        for _ in range(pick.randint(0, 1) if self.limits else pick.randint(1, 3)):
            chosen.append((pick.choice(self.holders()), pick.choice(["billing"] * 3 + ["cpu"])))
        changes = {}
        for holder, tres in chosen:
            room = pick.choice(rooms)
            changes[holder, tres] = room if room is None else usage[holder].get(tres, 0) + room
        self.limits |= changes
        self.plans.append(changes)
        return changes

    def _request(self, user, account):
        pick = self.random
        words = [f"-A{account}", f"-p{pick.choice(list(self.partitions))}"]
        words += [f"-n{pick.randint(1, 3)}", "-N1", f"-t{pick.choice([20, 30, 60])}"]
        if account == self.account and pick.random() < 0.6:
            words.append(f"-q{pick.choice(self.qos[user])}")
        return words

    def spender(self):
        qos = self.random.choice(self.qos["ana"])
        return Job("ana", [[f"-A{self.account}", "-pspend", f"-q{qos}", "-t5"]])

    def job(self, kinds=KINDS):
        pick = self.random
        user, kind = pick.choice(USERS), pick.choice(kinds)
        job = Job(user, [self._request(user, self.account)])
        words = job.components[0]
        if kind == "array":
            job.tasks = pick.randint(2, 4)
            words.append(f"--array=1-{job.tasks}")
        elif kind == "het":
            account = pick.choice([self.account, self.sibling])
            job.components.append(self._request(user, account))
            if account == self.sibling:  # or sbatch gives one component the other's QOS
                words[5:] = words[5:] or [f"-q{self.qos[user][0]}"]
                job.components[1].append(f"-q{self.qos['pi_chem'][0]}")
        elif kind == "partitions":
            words[1] = f"-p{','.join(self.partitions)}"
        elif kind == "qos" and self.has_qos_lists:
            words[5:] = [f"-q{','.join(self.qos[user])}"]
        elif kind == "time-min":
            words.append("--time-min=5")
        elif kind == "exclusive":
            words.append("--exclusive")
        return job

    def may_slip_past(self, probe, usage):
        """A factor under 1 can get a job of one minute past a budget that is spent already."""
        holders = [self.parent, self.account, f"{self.account}/{probe.user}", f"qos:{probe.qos()}"]
        if "QoS" in self.partitions[probe.components[0][1][2:]]:
            holders.append(f"qos:{self.partition_qos}")
        return "UsageFactor=0" in self.qos_settings.get(probe.qos(), "") and any(
            holder in holders and minutes is not None and usage[holder].get(tres, 0) >= minutes
            for (holder, tres), minutes in self.limits.items()
        )

    def probes(self, user):
        """The smallest job, in every way that the user can submit one."""
        return [
            Job(user, [[f"-A{self.account}", f"-p{partition}", f"-q{qos}", "-t1", "--mem=1"]])
            for partition in self.partitions
            for qos in self.qos[user]
        ]


class Stage:
    """A cluster with scenes on it."""

    def __init__(self, cluster, seeds):
        self.cluster = cluster
        self.has_both_kinds_of_node = False
        has_qos_lists = cluster.release >= "24.11"
        self.scenes = [Scene(seed, has_qos_lists) for seed in seeds]
        accounts = ",".join(f"{scene.account},{scene.sibling}" for scene in self.scenes)
        lines = [line for scene in self.scenes for line in scene.accounting()]
        lines.append(f"add user {','.join(USERS)} account={accounts}")
        lines += [line for scene in self.scenes for line in scene.own_lists()]
        cluster.run("sacctmgr", "-i", stdin="\n".join([*lines, "add qos ready", "quit\n"]))
        wait_for(lambda: "QOS=ready" in cluster.scontrol("show assoc_mgr flags=qos"), "the scenes")
        for scene in self.scenes:
            for line in scene.partition_lines():
                cluster.scontrol(line)

    def use_own_nodes(self, keeps_real_one):
        """Slurm kills no job whose nodes are booting, so where it kills, most jobs stay on hpc1."""
        self.has_both_kinds_of_node = keeps_real_one
        for number, scene in enumerate(self.scenes):
            nodes = f"c[{number * NODES_A_SCENE + 1}-{(number + 1) * NODES_A_SCENE}]"
            for name in scene.partitions:
                real = ",hpc1" * keeps_real_one
                self.cluster.scontrol(f"update PartitionName={name} Nodes={nodes}{real}")

    def submit(self, job, *more, script="exec sleep 3600"):
        place = []
        if self.has_both_kinds_of_node:
            job.is_booting = job.needs_own_nodes()
            place = ["--exclude=hpc1" if job.is_booting else "--nodelist=hpc1"]
        options = " ".join([*more, job.options(*place)])
        try:
            job.id = self.cluster.sbatch(options, user=job.user, script=script)
        except AssertionError as refusal:
            # Newer releases refuse a heterogeneous job that is larger than a whole limit.
            if len(job.components) == 1 or "violates accounting" not in str(refusal):
                raise
            del job.components[1:]
            return self.submit(job, *more, script=script)
        return job

    def queue(self):
        """By the id that sbatch gave: the state of each task, or of each component."""
        listing = self.cluster.run("squeue", "-ahr", "--states=all", "--format=%i %T").stdout
        jobs = collections.defaultdict(dict)
        for label, state in map(str.split, listing.splitlines()):
            jobs[re.match(r"\d+", label)[0]][label] = state.replace("CONFIGURING", "RUNNING")
        return jobs

    def started(self):
        """By job: how many of its tasks have started. A heterogeneous job is one."""
        return {
            job: sum(state != "PENDING" for label, state in parts.items() if "+1" not in label)
            for job, parts in self.queue().items()
        }

    def settle(self):
        """Waits until Slurm has started all that it will, and returns what has started.

        Only the backfill scheduler starts a heterogeneous job, and the marker is last in its queue.
        """
        before = None
        while True:
            marker = self.cluster.sbatch(
                "--nice=9999 -Apcdefault -t1 : -Apcdefault -t1", script="true"
            )
            wait_for(lambda: self._has_started(marker), "a pass of the backfill scheduler")
            started = self.started()
            del started[marker]
            if before and all(before.get(job, count) == count for job, count in started.items()):
                return started
            before = started

    def _has_started(self, marker):
        # The backfill scheduler misses a job that comes during its pass, and sleeps until a change.
        self.cluster.scontrol("update PartitionName=thin PriorityTier=1")
        return self.started().get(marker)

    def await_kills(self):
        """Waits for the check that enforces budgets, which also ends a job at its time limit."""
        marker = self.cluster.sbatch("-Apcdefault -t5")
        self.cluster.wait_for_job(marker, "RUNNING")
        self.cluster.end_time_now(marker)
        self.cluster.wait_for_job(marker, "TIMEOUT")
        wait_for(lambda: not self.any_in("COMPLETING"), "the killed jobs to end", 300)

    def any_in(self, *states):
        return any(state in states for parts in self.queue().values() for state in parts.values())

    def cancel(self, jobs):
        if jobs:
            self.cluster.run("scancel", "--quiet", *(job.id for job in jobs))
        wait_for(lambda: not self.any_in("COMPLETING"), "the cancelled jobs to end", 300)

    def usage(self):
        """GrpTRESRaw in minutes, by holder and TRES."""
        text = self.cluster.scontrol("-o show assoc_mgr flags=assoc,qos")
        usage = {}
        for line in text.splitlines():
            counters = re.search(r"GrpTRESMins=(\S+)", line)
            qos = re.match(r"QOS=(\w+)", line)
            row = re.search(r"Account=(\w+) UserName=(\w*)", line)
            if counters:
                name = f"qos:{qos[1]}" if qos else "/".join(filter(None, row.groups()))
                used = re.findall(r"([^,=]+)=\w+\((\d+)\)", counters[1])
                usage[name] = {tres: int(minutes) for tres, minutes in used}
        return usage
