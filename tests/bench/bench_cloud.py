"""Prices five million rows of sacct, beside awk summing one column of the same file."""

import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.program import PROGRAM

ROWS = int(os.environ.get("BENCH_CLOUD_ROWS", 5_000_000))
REPEATS = 3
FLAGS = [[], ["--csv"], ["--json"], ["--fit", "family"], ["--list", "totals"]]
HEADER = "JobID|JobName|Account|User|State|Start|Elapsed|NCPUS|AllocTRES|ReqMem|MaxRSS|NTasks\n"


def job_template(chance, steps):
    """A job's rows, with {0} for its id."""
    nodes = chance.choice([1] * 8 + [2, 8])
    cpus = nodes * chance.choice([1, 1, 2, 4, 8, 16, 32, 64])
    memory = cpus * chance.choice([1, 2, 4])
    gpus = f"gres/gpu={nodes * chance.choice([1, 2, 4])}," * (chance.random() < 0.15)
    state = chance.choice(["COMPLETED"] * 17 + ["FAILED", "TIMEOUT", "CANCELLED by 1234"])
    account = f"group{chance.randrange(200)}"
    clock = ":".join(f"{chance.randrange(limit):02}" for limit in (24, 60, 60))
    run = f"{state}|2026-07-{chance.randint(1, 28):02}T{clock}|{clock}|{cpus}"
    tres = f"cpu={cpus},{gpus}mem={memory}G,node={nodes}"
    rows = [f"{{0}}|simulation|{account}|user{chance.randrange(999)}|{run}|billing={cpus},{tres}"]
    rows[0] += f"|{memory}G||\n"
    for step in steps:
        rss = chance.randrange(1000, memory << 20)
        rows.append(f"{{0}}.{step}|{step}|{account}||{run}|{tres}||{rss}K|1\n")
    return "".join(rows)


def write_history(path, steps):
    chance = random.Random(1)
    templates = [job_template(chance, steps) for _ in range(20011)]
    with path.open("w") as file:
        file.write(HEADER)
        for job in range(-(-ROWS // (1 + len(steps)))):
            file.write(templates[job % len(templates)].format(10_000_000 + job))


def measure(commands, env):
    """Each command's least CPU time in seconds, and its peak memory in MB.

    The commands take turns, so that a busy spell of the machine does not fall on one alone.
    """
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    runs: list[list[tuple[float, float]]] = [[] for _ in commands]
    for _ in range(REPEATS):
        for command, own in zip(commands, runs):
            _, status, usage = os.wait4(subprocess.Popen(command, env=env, **quiet).pid, 0)
            if status != 0:
                sys.exit(f"{command} failed")
            own.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return [(min(own)[0], max(peak_mb for _, peak_mb in own)) for own in runs]


def report(folder, title, steps):
    history = folder / "history.txt"
    write_history(history, steps)
    env = {"LANG": "C.UTF-8", "HOME": folder, "SLURM_CONF": folder / "no-slurm.conf"}
    env["BUDGETTOP_CONFIG"] = folder / "budgettop.conf"
    env["BUDGETTOP_CONFIG"].write_text("[money]\ntres = cpu\nprice = 0.02\n")
    awk = Path(shutil.which("mawk") or shutil.which("awk")).resolve()  # mawk is the quickest
    commands = [[awk, "-F|", "{ sum += $8 } END { print sum }", history]]
    commands += [[PROGRAM, "cloud", "--input", history, *flags] for flags in FLAGS]
    (awk_seconds, _), *results = measure(commands, env)
    megabytes = history.stat().st_size / 1e6
    print(f"{title}: {ROWS:,} rows, {megabytes:.0f} MB; {awk.name} takes {awk_seconds:.2f} s")
    for flags, (seconds, peak_mb) in zip(FLAGS, results):
        print(
            f"  {' '.join(['cloud', *flags]):20} {seconds:5.2f} s {ROWS / seconds / 1e6:5.2f} M"
            f" rows/s {seconds / awk_seconds:5.2f} x awk {peak_mb:4.0f} MB",
            flush=True,
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        report(Path(folder), "Jobs with two steps each", ["batch", "extern"])
        report(Path(folder), "Jobs alone (sacct -X)", [])
    floor_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"A child starts as a copy of this script, so no peak reads below {floor_mb:.0f} MB.")


if __name__ == "__main__":
    main()
