"""Commands and the console on a large real cluster, beside Slurm's own tools.

make bench BENCH=scale BENCH_ARGS="--sizes 12000 --seconds 20 --polls 0"
"""

import argparse
import contextlib
import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path

from harness import Budgettop, Cluster, descendants, tool, wait_for

USERS_PER_ACCOUNT = 5
# A quiet controller, so that its CPU time is the console's doing.
SLURM_CONF_LINES = "MaxJobCount=50000\nPriorityCalcPeriod=600\nMessageTimeout=100"
CONFIGURATION = "[money]\ntres = billing\nprice = 0.05"
# src/source/worker/pace.c waits this many times a sweep's duration before the next.
PAUSE_PER_SWEEP = 250
REFRESH_KEY = b"r"


def bench_tool(name):
    return tool(name).parent.parent / "bench" / name


def report(what, figure, unit, goal=None, beside=""):
    verdict = "" if goal is None else f"{'ok' if figure <= goal else 'MISSED':6} goal {goal:g}"
    print(f"  {what:42} {figure:8.2f} {unit:4} {verdict:18} {beside}".rstrip(), flush=True)


def read_of_family(pid, name):
    """A file in /proc, of a process and of each descendant that is still there."""
    for member in [pid, *descendants(pid)]:
        with contextlib.suppress(OSError):
            yield Path(f"/proc/{member}/{name}").read_text()


def cpu_seconds(pid):
    """With its descendants, living or ended."""
    fields = [text.rpartition(")")[2].split()[11:15] for text in read_of_family(pid, "stat")]
    return sum(int(ticks) for each in fields for ticks in each) / os.sysconf("SC_CLK_TCK")


def resident_mb(pid):
    """With its descendants; a page that two of them share counts twice."""
    statuses = "".join(read_of_family(pid, "status"))
    return sum(map(int, re.findall(r"VmRSS:\s*(\d+)", statuses))) / 1024


def add_jobs(cluster, count):
    """Held jobs, and a few that run. They are no array, which Slurm would keep as one record."""
    for _ in range(8):
        cluster.sbatch("-A chem -n 4 -t 600")
    submit = "sbatch -Q -A chem --hold -t 60 -o /dev/null --wrap true -J".split()
    names = "\n".join(f"job{number}" for number in range(count))
    cluster.run("xargs", "--max-procs=6", "--max-args=1", *submit, user="ana", stdin=names)
    records = cluster.run("squeue", "-h", "-o", "%A").stdout.split()
    assert len(set(records)) >= count, f"only {len(set(records))} job records"


def median_ms(commands, env, rounds=9):
    """Takes turns, so that all meet the same load. A command of over 3 s runs once."""
    times = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, times):
            if not taken or taken[0] < 3000:
                began = time.perf_counter()
                subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
                taken.append(1000 * (time.perf_counter() - began))
    return [statistics.median(taken) for taken in times]


def measure_commands(budgettop):
    columns = "account,user,GrpTRESMins,GrpTRESRaw"
    commands = [
        budgettop.command("show", "-P", "-o", columns),
        ["sshare", "-P", "-o", columns],
        budgettop.command("show", "-a", "-P"),
        ["scontrol", "show", "assoc_mgr"],
        ["sshare", "-a", "-P"],
    ]
    show, sshare, show_all, scontrol, sshare_all = median_ms(commands, budgettop.environment())
    for what, ours, theirs, goal in [
        ("show -P / sshare -P", show, sshare, 1),
        ("show -a -P / scontrol show assoc_mgr", show_all, scontrol, 1.25),
        ("show -a -P / sshare -a -P", show_all, sshare_all, 0.25),
    ]:
        report(what, ours / theirs, "x", goal, f"{ours:.0f} ms, {theirs:.0f} ms")


def bare_call_ms(budgettop, *words):
    output = subprocess.check_output([bench_tool("bare_call"), *words], env=budgettop.environment())
    return 1000 * float(output)


class Terminal:
    """The console on a pseudo-terminal of 80x24, with no emulator in between."""

    def __init__(self, budgettop):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        command, env = budgettop.command(), budgettop.environment({"TERM": "xterm-256color"})
        self.process = subprocess.Popen(
            command, env=env, stdin=slave, stdout=slave, stderr=slave, start_new_session=True
        )
        began = time.perf_counter()
        os.close(slave)
        output = b""
        while b"dept0" not in output:
            chunk = self.read(60)
            assert chunk, f"no accounts on the screen: {output!r}"
            output += chunk
        self.first_screen_ms = 1000 * (time.perf_counter() - began)

    def read(self, seconds):
        ready = select.select([self.master], [], [], max(seconds, 0))[0]
        return os.read(self.master, 65536) if ready else b""

    def drain(self, seconds):
        ends, count = time.perf_counter() + seconds, 0
        while time.perf_counter() < ends:
            count += len(self.read(ends - time.perf_counter()))
        return count

    def key_to_paint_ms(self, key):
        began = time.perf_counter()
        os.write(self.master, key)
        assert self.read(10), "a key painted nothing"
        return 1000 * (time.perf_counter() - began)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.master)


def measure_first_screen(budgettop):
    screens, calls = [], []
    for _ in range(7):
        calls.append(bare_call_ms(budgettop))
        with contextlib.closing(Terminal(budgettop)) as terminal:
            screens.append(terminal.first_screen_ms)
        # The controller finishes the request of the console that was just ended.
        time.sleep(0.3)
    bare = statistics.median(calls)
    goal = round(2 * bare + 30)
    report(
        "first usable screen", statistics.median(screens), "ms", goal, f"bare call {bare:.0f} ms"
    )


def measure_keys(terminal, seconds):
    """From the first screen on, through the first sweep, and with a poll forced every 2 s."""
    delays, ends, refreshed = [], time.monotonic() + seconds, time.monotonic()
    while time.monotonic() < ends:
        for key in b"j" * 20 + b"k" * 20:
            delays.append(terminal.key_to_paint_ms(bytes([key])))
            terminal.drain(0.01)
        if time.monotonic() - refreshed > 2:
            refreshed = time.monotonic()
            os.write(terminal.master, REFRESH_KEY)
            terminal.drain(0.02)
    beside = f"median {statistics.median(delays):.1f}, worst {max(delays):.1f}, {len(delays)} keys"
    report(
        "key to paint, 99th percentile", statistics.quantiles(delays, n=100)[98], "ms", 16, beside
    )


def measure_console(cluster, budgettop, seconds):
    controller = cluster.pid("slurmctld")
    before = cpu_seconds(controller)
    sweep_ms = min(bare_call_ms(budgettop, "all") for _ in range(3))
    sweeps = (
        100 * (cpu_seconds(controller) - before) / 3 / max(30, PAUSE_PER_SWEEP * sweep_ms / 1000)
    )

    before = cpu_seconds(controller)
    time.sleep(seconds / 3)
    alone = 100 * (cpu_seconds(controller) - before) / (seconds / 3)

    with contextlib.closing(Terminal(budgettop)) as terminal:
        measure_keys(terminal, max(8, seconds / 4))
        terminal.drain(2 + 2 * sweep_ms / 1000)
        pid = terminal.process.pid
        before, own_before = cpu_seconds(controller), cpu_seconds(pid)
        sent, sizes = 0, []
        for _ in range(20):
            sent += terminal.drain(seconds / 20)
            sizes.append(resident_mb(pid))
        polls = 100 * (cpu_seconds(controller) - before) / seconds - alone
        own = 100 * (cpu_seconds(pid) - own_before) / seconds
    beside = f"polls {polls:.2f} (above {alone:.2f} alone) + sweeps {sweeps:.2f}"
    report("slurmctld's CPU for one console", max(polls, 0) + sweeps, "%", 1, beside)
    report("idle console, CPU with its worker", own, "%", 0.5)
    report("idle console, to the terminal", sent / seconds, "B/s", 200)
    report("memory with the worker", statistics.median(sizes), "MB", 60, f"most {max(sizes):.0f}")


def measure_flatness(budgettop, polls):
    feed = budgettop.start(program=bench_tool("poll_often"))

    def poll(count):
        print(count, file=feed.stdin, flush=True)
        longest_ms = int(feed.stdout.readline())
        return longest_ms, min(resident_mb(feed.pid) for _ in range(5) if not time.sleep(0.2))

    _, early = poll(max(polls // 10, 10))
    longest_ms, late = poll(polls)
    feed.communicate()
    beside = f"{early:.1f} MB, then {late:.1f} MB; longest step {longest_ms} ms"
    report(f"growth over {polls:,} polls", late - early, "MB", round(early / 10, 1), beside)


@contextlib.contextmanager
def running(folder):
    cluster = Cluster.start(SLURM_CONF_LINES, database_mb=512)
    budgettop = Budgettop(Path(tempfile.mkdtemp(dir=folder)))
    try:
        budgettop.use(cluster)
        budgettop.configure(CONFIGURATION)
        yield cluster, budgettop
    finally:
        budgettop.close()
        cluster.stop()


def measure_size(folder, size, options):
    with running(folder) as (cluster, budgettop):
        cluster.grow(size // (1 + USERS_PER_ACCOUNT), USERS_PER_ACCOUNT)
        add_jobs(cluster, options.jobs)
        wait_for(lambda: "DBD Agent queue size: 0" in cluster.run("sdiag").stdout, "the database")
        print(f"{size:,} associations, {options.jobs:,} jobs, Slurm {cluster.release}")
        measure_commands(budgettop)
        measure_first_screen(budgettop)
        measure_console(cluster, budgettop, options.seconds)
        if options.polls:
            measure_flatness(budgettop, max(10, options.polls * 100 // max(size, options.jobs)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1200, 12000, 60000])
    parser.add_argument("--jobs", type=int, default=10000)
    parser.add_argument("--seconds", type=int, default=45, help="to watch an idle console for")
    parser.add_argument("--polls", type=int, default=10000, help="of a small cluster; 0 for none")
    options = parser.parse_known_args()[0]
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        print("The goals are those for 12,000 associations.")
        for size in options.sizes:
            measure_size(folder, size, options)
        if options.polls:
            with running(folder) as (cluster, budgettop):
                add_jobs(cluster, 100)
                print(f"A small cluster, 100 jobs, Slurm {cluster.release}")
                measure_flatness(budgettop, options.polls)


if __name__ == "__main__":
    main()
