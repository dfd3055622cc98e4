"""A test cluster as a Slurm admin sees it: accounts, limits, usage, jobs and tokens."""

import re
import shlex
from typing import NamedTuple, Optional

from . import bulk
from .daemons import Daemons
from .waiting import wait_for

SHARED_QOS = "add qos grant flags=NoDecay GrpTRESMins=billing=5000000"

# {here} names the cluster: without that, sacctmgr changes all of them.
ACCOUNTS = """
add account pcdefault,paid,science {here}
add account chem,bio parent=science {here}
add user labadmin account=pcdefault adminlevel=admin {here}
add user pi_chem,ana account=chem {here}
add user pi_bio,ben account=bio {here}
add user ana account=pcdefault,paid {here}
modify account chem {here} set qos+=grant GrpTRESMins=billing=60000000,gres/gpu=6000
modify account bio {here} set GrpTRESMins=cpu=100000
"""

LIMIT_FIELDS = (
    "GrpTRESMins,GrpTRESRunMins,GrpTRES,GrpJobs,GrpSubmit,GrpWall,"
    "MaxTRESMins,MaxTRES,MaxTRESPerNode,MaxWall,Priority"
)
ASSOCIATION_FIELDS = f"ParentName,Share,QOS,DefaultQOS,MaxJobs,MaxSubmit,{LIMIT_FIELDS}"
QOS_FIELDS = (
    f"Flags,Preempt,PreemptMode,GraceTime,UsageFactor,MaxTRESPU,MaxJobsPU,MinTRES,{LIMIT_FIELDS}"
)


class Job(NamedTuple):
    state: str
    reason: str


def parse_tres(text: str) -> dict[str, int]:
    """Turn "cpu=4,gres/gpu=1" into a dictionary."""
    return {name: int(count) for name, count in re.findall(r"([^,=]+)=(\d+)", text)}


def _rows(output: str) -> list[list[str]]:
    return [line.split("|") for line in output.splitlines()]


def _holder(*parts: str) -> str:
    return "/".join(part.strip() for part in parts if part)


class Cluster(Daemons):
    """A holder is named as budgettop names it: chem, chem/ana, chem/ana/gpu or qos:grant."""

    def _boot(self) -> None:
        super()._boot()
        # The controller tells the database about its GPUs a moment after it starts.
        wait_for(lambda: "titanrtx" in self.sacctmgr("show tres"), "the TRES to be registered")
        if self.first is self:
            self.sacctmgr(SHARED_QOS)
        for line in ACCOUNTS.format(here=f"cluster={self.name}").strip().splitlines():
            self.sacctmgr(line)
        wait_for(lambda: "cpu=100000(" in self.scontrol("show assoc_mgr"), "the accounts")

    def sacctmgr(self, arguments: str, user: str = "root") -> str:
        """Run sacctmgr with no questions; listings come as rows of fields between "|"."""
        return self.run("sacctmgr", "-inP", *shlex.split(arguments), user=user).stdout

    def scontrol(self, arguments: str, user: str = "root") -> str:
        return self.run("scontrol", *shlex.split(arguments), user=user).stdout

    def token(self, user: str = "root", lifespan: int = 86400) -> str:
        """A JSON web token for slurmrestd that lasts `lifespan` seconds."""
        return self.scontrol(f"token username={user} lifespan={lifespan}").partition("=")[2].strip()

    def sbatch(self, options: str = "", user: str = "ana", script: str = "sleep 3600") -> str:
        """Submit a job, and return its id."""
        command = ["sbatch", "--parsable", "--output=/dev/null", *shlex.split(options)]
        return self.run(*command, user=user, stdin=f"#!/bin/sh\n{script}\n").stdout.strip()

    def job(self, job_id: str) -> Job:
        """A job's state and reason, such as ("PENDING", "AssocGrpCPUMinutesLimit")."""
        listing = self.run("squeue", "-h", "--states=all", f"--jobs={job_id}", "--format=%T|%r")
        return Job(*_rows(listing.stdout)[0])

    def end_time_now(self, job_id: str) -> None:
        """The next check of limits then ends the job. slurmctld refuses a "now" that has passed."""
        update = ("scontrol", "update", f"job={job_id}", "EndTime=now")
        wait_for(lambda: self.run(*update, check=False).returncode == 0, "the job's new end")

    def wait_for_job(self, job_id: str, state: str, reason: Optional[str] = None) -> None:
        def arrived() -> bool:
            job = self.job(job_id)
            return job.state == state and reason in (None, job.reason)

        wait_for(arrived, lambda: f"job {job_id} to be {state} ({reason}): {self.job(job_id)}", 180)

    def cancel_jobs(self) -> None:
        """Cancel every job, and wait until the nodes are free."""

        def queued() -> list[str]:
            return self.run("squeue", "--noheader", "--all", "--format=%i").stdout.split()

        if jobs := queued():
            self.run("scancel", "--quiet", *jobs)
            wait_for(lambda: not queued(), "the cancelled jobs to end")

    def dump(self) -> dict[str, dict[str, str]]:
        """Every holder's settings in the database, without what it only inherits."""
        holders = {}
        fields = f"format=Account,User,Partition,{ASSOCIATION_FIELDS}"
        for row in _rows(self.sacctmgr(f"show assoc cluster={self.name} woplimits {fields}")):
            holders[_holder(*row[:3])] = dict(zip(ASSOCIATION_FIELDS.split(","), row[3:]))
        for row in _rows(self.sacctmgr(f"show qos format=Name,{QOS_FIELDS}")):
            holders[f"qos:{row[0]}"] = dict(zip(QOS_FIELDS.split(","), row[1:]))
        return holders

    def limits(self, holder: str) -> dict[str, int]:
        """A holder's GrpTRESMins in the database, by TRES."""
        listing = self.sacctmgr(f"show {self._where(holder, 'assoc')} format=GrpTRESMins")
        (line,) = listing.splitlines()
        return parse_tres(line)

    def set_limits(self, holder: str, limits: str) -> None:
        """Change GrpTRESMins as an admin would: "cpu=100,billing=-1" sets one and clears one."""
        words = shlex.split(f"modify {self._where(holder)} set GrpTRESMins={limits}")
        done = self.run("sacctmgr", "--immediate", *words, check=False)
        wanted = {name: None for name in re.findall(r"([^,=]+)=-1", limits)} | parse_tres(limits)
        found = self.limits(holder)
        assert {name: found.get(name) for name in wanted} == wanted, done.stdout + done.stderr

    def usage(self, holder: str) -> dict[str, int]:
        """A holder's GrpTRESRaw in minutes, by TRES: from sshare, or for a QOS from scontrol."""
        if holder.startswith("qos:"):
            text = self.scontrol(f"show assoc_mgr flags=qos qos={holder.removeprefix('qos:')}")
            (counters,) = re.findall(r"GrpTRESMins=(\S+)", text)
            return parse_tres(re.sub(r"=\w+\((\d+)\)", r"=\1", counters))
        listing = self.run("sshare", "-anPm", "--format=Account,User,Partition,GrpTRESRaw").stdout
        return parse_tres({_holder(*row[:3]): row[3] for row in _rows(listing)}[holder])

    def grow(self, accounts: int, users: int) -> None:
        """Add accounts proj0, proj1..., fifty to a department dept0..., each with users u0..."""
        bulk.grow(self, accounts, users)

    def past(self) -> None:
        """Give each user of chem a 2-hour, 4-CPU job at 10:00 on each of the last 30 days."""
        bulk.past(self)

    def _where(self, holder: str, entity: str = "") -> str:
        if holder.startswith("qos:"):
            return f"qos where name={holder.removeprefix('qos:')}"
        account, user, partition = (holder + "//").split("/")[:3]
        here = f"cluster={self.name}"
        if not user and entity:
            return f"assoc where {here} account={account} user="
        if not user:
            return f"account {account} {here}"
        names = f"user={user} account={account} partition='\"{partition}\"'"
        return f"{entity or 'user'} where {here} {names}"
