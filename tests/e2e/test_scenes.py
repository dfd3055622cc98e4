"""In random scenes, every state, `why`, `quote` and plan is what slurmctld then does.

SCENE_COUNT and SCENE_SEED make a longer run, or another one.
"""

import collections
import os

import pytest

from harness import wait_for
from harness.scenes import USERS, Stage, slurm_conf

pytestmark = [pytest.mark.releases, pytest.mark.timeout(1500)]

COUNT = int(os.environ.get("SCENE_COUNT", 6))
SEED = int(os.environ.get("SCENE_SEED", 1))

STOPPED = ("blocked", "spent")
DEADLY = ("killed", "at_risk")
DOOM_SECONDS = 30


class Trial:
    def __init__(self, cluster, budgettop, is_safe):
        first = SEED + (COUNT if is_safe else 0)
        self.stage = Stage(cluster, range(first, first + COUNT))
        self.scenes = self.stage.scenes
        self.budgettop = budgettop
        self.is_safe = is_safe
        self.seen = collections.Counter()
        self.faults = []

    def check(self, kind, is_right, *evidence):
        self.seen[kind] += 1
        if not is_right:
            self.faults.append("\n    ".join([kind, *map(str, evidence)]))

    def ask(self, *args):
        return self.budgettop(*args, "--json", status=0).json()

    def spend(self):
        for scene in self.scenes:
            if scene.random.random() < 0.6:
                self.stage.submit(scene.spender(), script="sleep 2")
        wait_for(lambda: not self.stage.any_in("PENDING", "RUNNING", "COMPLETING"), "usage", 300)
        self.stage.cluster.scontrol("update PartitionName=spend State=INACTIVE")

    def change_limits(self, rooms):
        """Applies one plan to all scenes, and returns what it says of each job, by label."""
        usage = self.stage.usage()
        rows = [
            f"{holder},{tres},{'unlimited' if minutes is None else f'{minutes}min'}\n"
            for scene in self.scenes
            for (holder, tres), minutes in scene.change_limits(usage, rooms).items()
        ]
        self.budgettop.write("limits.csv", "".join(["holder,tres,budget\n", *rows]))
        plan = self.ask("apply", "limits.csv", "--yes", "--allow-kill")
        return {row["job"]: row for row in plan["jobs"]}

    def check_kills(self, jobs, running, plan):
        """`running` is the queue from before the plan."""
        if not self.is_safe:
            self.stage.await_kills()
        queue = self.stage.queue()
        for scene, job in jobs:
            for label in (name for name, state in running[job.id].items() if state == "RUNNING"):
                fate = plan.get(label, {}).get("fate")
                if queue[job.id][label] != "RUNNING":
                    self.check("a kill is named", fate is not None, scene, job, label)
                elif not job.is_booting:
                    self.check("a job lives", fate != "killed", scene, job, label)

    def try_lowering(self):
        jobs = [
            (scene, self.stage.submit(scene.job(("het", "plain", "plain"))))
            for scene in self.scenes
            for _ in range(scene.random.randint(0, 2))
        ]
        self.stage.settle()
        running = self.stage.queue()
        plan = self.change_limits([0, 0, 0, 0, 2, 40, 100, 200, 1000])
        self.check(
            "a lowering blames itself", all(r["fate"] in DEADLY for r in plan.values()), plan
        )
        self.check_kills(jobs, running, plan)
        if not self.is_safe:
            self.stage.cancel([job for _, job in jobs])
        self.stage.use_own_nodes(keeps_real_one=not self.is_safe)

    def run_probes(self, user):
        """Returns the states that `show` gave, and for each scene its probes, started or not."""
        states = {row["holder"]: row for row in reversed(self.ask("show", "--all")["budgets"])}
        probes = [
            (scene, self.stage.submit(job)) for scene in self.scenes for job in scene.probes(user)
        ]
        started = self.stage.settle()
        return states, [(scene, job, started[job.id] > 0) for scene, job in probes]

    def try_states(self):
        """A job that starts and is killed at the next check has not been let run."""
        rounds = []
        doubtful = []
        for user in USERS:
            usage = self.stage.usage()
            states, probes = self.run_probes(user)
            rounds.append((user, states, probes))
            stay = [
                job
                for scene, job, has_started in probes
                if has_started and not self.is_safe and scene.may_slip_past(job, usage)
            ]
            for job in stay:  # which may have been killed already
                self.stage.cluster.run(
                    "scontrol", "update", f"job={job.id}", "TimeLimit=60", check=False
                )
            doubtful += stay
            self.stage.cancel([job for _, job, _ in probes if job not in stay])
        if doubtful:
            self.stage.await_kills()
        queue = self.stage.queue()
        killed = [job for job in doubtful if queue[job.id][job.id] != "RUNNING"]
        self.stage.cancel(doubtful)
        for scene in self.scenes:
            ran = {
                user: [(job, went and job not in killed) for s, job, went in probes if s is scene]
                for user, _, probes in rounds
            }
            for user, states, _ in rounds:
                self.check_states(scene, user, states, ran)

    def check_states(self, scene, user, states, ran):
        def compare(holder, is_right):
            state = states[holder]["state"]
            evidence = [f"{job}: {went}" for each in ran.values() for job, went in each]
            self.check(f"state {state}", is_right(state), scene, states[holder], *evidence)

        outcomes = [went for _, went in ran[user]]
        row = f"{scene.account}/{user}"
        compare(row, lambda state: (state in STOPPED) == (not any(outcomes)))
        # Under `safe` the probes take room from each other.
        if states[row]["state"] == "restricted" or (any(outcomes) and not self.is_safe):
            compare(row, lambda state: (state == "restricted") == (not all(outcomes)))
        # The probes spend a little, so a budget can run out between one user and the next.
        later_users = USERS[USERS.index(user) :]
        went_in = {job.qos() for name in later_users for job, went in ran[name] if went}
        has_any_gone = any(went for each in ran.values() for _, went in each)
        compare(scene.account, lambda state: not went_in if state in STOPPED else has_any_gone)
        compare(scene.parent, lambda state: not (state in STOPPED and went_in))
        for qos in scene.qos_settings:
            compare(f"qos:{qos}", lambda state: not (state in STOPPED and qos in went_in))

    def quote(self, job):
        """How many tasks start, by `quote`; None for what it does not take."""
        words = job.components[0]
        if len(job.components) > 1 or any(w.startswith("-q") and "," in w for w in words):
            return None
        quotes = self.ask("quote", f"-u{job.user}", *words)["quotes"]
        return max(row["starting_jobs"] for row in quotes)

    def why(self, job):
        """How many tasks start, by `why`."""
        answer = self.ask("why", job.id)
        if answer["limits"] and answer["killed_after_seconds"] is None:
            return 0
        return answer["fitting_tasks"] or 1

    def try_answers(self):
        jobs = [(scene, scene.job()) for scene in self.scenes]
        said = {}
        for _, job in jobs:
            quoted = self.quote(job)
            self.stage.submit(job, "--hold")
            said[job.id] = {"quote": quoted, "why": self.why(job)}
        self.stage.cluster.scontrol(f"release {','.join(job.id for _, job in jobs)}")
        started = self.stage.settle()
        for scene, job in jobs:
            for command, tasks in said[job.id].items():
                if tasks is not None:
                    kind = f"{command} says it {'starts' if tasks else 'is held'}"
                    self.check(kind, tasks == started[job.id], scene, job, tasks, started[job.id])
        return jobs

    def try_raising(self, jobs):
        for scene in self.scenes:
            for _ in range(scene.random.randint(1, 3)):
                hold = ["--hold"] * (scene.random.random() < 0.25)
                jobs.append((scene, self.stage.submit(scene.job(), *hold)))
        before = self.stage.settle()
        # Jobs that `why` gives only moments would die without the plan, and change the usage.
        if not self.is_safe:
            self.stage.cancel([job for s, job in jobs if before[job.id] and self.is_doomed(job)])
        running = self.stage.queue()
        plan = self.change_limits([0, 30, 60, 100, 150, 250, 400, 1000, None])
        after = self.stage.settle()
        for scene, job in jobs:
            if "PENDING" in running[job.id].values():
                self.check_release(scene, job, plan, after[job.id] - before[job.id])
        self.check_kills(jobs, running, plan)

    def is_doomed(self, job):
        answer = self.budgettop("why", job.id, "--json")
        if "is not in the queue" in answer.stderr or answer.json()["state"] == "ended":
            return True
        seconds = answer.json()["killed_in_seconds"]
        return seconds is not None and seconds < DOOM_SECONDS

    def check_release(self, scene, job, plan, tasks):
        """Slurm may split one task off an array, which the plan then names by itself."""
        rows = [
            row
            for label, row in plan.items()
            if label.replace("+", "_").split("_")[0] == job.id
            and "+1" not in label
            and row["fate"].endswith("released")
        ]
        fewest, most = (sum(row[key] for row in rows) for key in ("fewest_tasks", "most_tasks"))
        kind = f"plan says {rows[0]['fate'] if rows else 'nothing'}"
        self.check(kind, fewest <= tasks <= most, scene, job, rows, f"{tasks} started")


@pytest.mark.parametrize("enforce", ["limits", "safe"])
def test_slurm_does_what_was_said(start_cluster, budgettop, enforce):
    cluster = start_cluster(f"{slurm_conf(COUNT)}\nAccountingStorageEnforce={enforce},qos")
    budgettop.use(cluster)
    budgettop.configure("[money]\ntres = billing\n")
    trial = Trial(cluster, budgettop, enforce == "safe")
    trial.spend()
    trial.try_lowering()
    trial.try_states()
    trial.try_raising(trial.try_answers())
    print(
        f"\n{COUNT} scenes on {cluster.release} with {enforce}: {dict(sorted(trial.seen.items()))}"
    )
    assert not trial.faults, f"{len(trial.faults)} faults:\n" + "\n".join(trial.faults)
    assert sum(trial.seen.values()) > 10 * COUNT
