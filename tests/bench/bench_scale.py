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

from cluster.bulk import daily_usage
from harness import Budgettop, Cluster, descendants, tool, wait_for

USERS_PER_ACCOUNT = 5
# A quiet controller, so that its CPU time is the console's doing.
SLURM_CONF_LINES = """
    MaxJobCount=50000
    MaxArraySize=50000
    PriorityCalcPeriod=600
    MessageTimeout=100
"""
CONFIGURATION = "[money]\ntres = billing\nprice = 0.05"
# src/source/worker/pace.c waits this many times a sweep's duration before the next.
PAUSE_PER_SWEEP = 250
ACTIVE_SECONDS = 5
IDLE_SAMPLES = 20
KEYS_SECONDS = 10
REFRESH_KEY = b"r"
SCREENS = [(80, 24), (200, 50)]
# Down and up at the top of the tree, and at its end, where chem has every job.
MOVES = b"j" * 20 + b"k" * 10 + b"G" + b"k" * 8 + b"j" * 6 + b"k" * 6 + b"g"
# Few, as Slurm's query for past usage compares each day's sums with every account.
ACCOUNTS_WITH_A_PAST = 20
# Memory is watched over --polls at this size, and over a twentieth as many at the others.
WATCHED_SIZE = 12000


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
    """Held jobs, and a few that run. Slurm gives an array's task a record when it is changed."""
    for _ in range(8):
        cluster.sbatch("-A chem -n 4 -t 600")
    array = cluster.sbatch(f"-A chem --hold -t 60 --array=0-{count}")
    cluster.scontrol(f"update jobid={array}_[1-{count}] name=held")
    records = cluster.run("squeue", "-h", "-o", "%A").stdout.split()
    assert len(set(records)) >= count, f"only {len(set(records))} job records"


def median_ms(commands, env, seconds):
    """Takes turns, so that all meet the same load. A command of over 10 s runs once."""
    times, ends = [[] for _ in commands], time.monotonic() + seconds
    while len(times[0]) < 7 or time.monotonic() < ends:
        for command, taken in zip(commands, times):
            if not taken or taken[0] < 10000:
                began = time.perf_counter()
                subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
                taken.append(1000 * (time.perf_counter() - began))
    return [statistics.median(taken) for taken in times]


def measure_commands(budgettop, size):
    columns = ["-P", "-o", "account,user,GrpTRESMins,GrpTRESRaw"]
    env, is_large = budgettop.environment(), size >= WATCHED_SIZE
    show, sshare = median_ms([budgettop.command("show", *columns), ["sshare", *columns]], env, 3)
    show_all, scontrol, sshare_all = median_ms(
        [
            budgettop.command("show", "-a", "-P"),
            ["scontrol", "show", "assoc_mgr"],
            ["sshare", "-a", "-P"],
        ],
        env,
        3,
    )
    for what, ours, theirs, goal in [
        ("show -P / sshare -P", show, sshare, 1 if is_large else 1.3),
        ("show -a -P / scontrol show assoc_mgr", show_all, scontrol, 1),
        ("show -a -P / sshare -a -P", show_all, sshare_all, 0.25 if is_large else 1),
    ]:
        report(what, ours / theirs, "x", goal, f"{ours:.1f} ms, {theirs:.1f} ms")


def bare_call_ms(budgettop, *words):
    output = subprocess.check_output([bench_tool("bare_call"), *words], env=budgettop.environment())
    return 1000 * float(output)


class Terminal:
    """The console on a pseudo-terminal, with no emulator in between."""

    def __init__(self, budgettop, columns, rows):
        self.name = f"{columns}x{rows}"
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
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

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)


def await_database(cluster):
    """A query goes on after the console that asked for it has ended."""
    query = "select id from information_schema.processlist where command = 'Query'"
    wait_for(lambda: len(cluster.sql(query)) == 1, "the database to rest", 300)


def measure_first_screen(cluster, budgettop):
    screens, calls = {screen: [] for screen in SCREENS}, []
    for _ in range(5):
        calls.append(bare_call_ms(budgettop))
        for screen, times in screens.items():
            with Terminal(budgettop, *screen) as terminal:
                times.append(terminal.first_screen_ms)
            # The controller finishes the request of the console that was just ended.
            time.sleep(0.3)
            await_database(cluster)
    bare = statistics.median(calls)
    for (columns, rows), times in screens.items():
        what, goal = f"{columns}x{rows} first usable screen", round(2 * bare + 30)
        report(what, statistics.median(times), "ms", goal, f"bare call {bare:.0f} ms")


def measure_keys(terminal, seconds):
    """From the first screen on, through the first sweep, and with a poll forced every 2 s. Now and
    then the keys rest, so that the boxes ask the database about the selected row."""
    delays, ends, refreshed = [], time.monotonic() + seconds, time.monotonic()
    while time.monotonic() < ends:
        for key in MOVES:
            delays.append(terminal.key_to_paint_ms(bytes([key])))
            terminal.drain(0.4 if len(delays) % 101 == 0 else 0.01)
        if time.monotonic() - refreshed > 2:
            refreshed = time.monotonic()
            os.write(terminal.master, REFRESH_KEY)
            terminal.drain(0.02)
    beside = f"median {statistics.median(delays):.1f}, worst {max(delays):.1f}, {len(delays)} keys"
    slowest = statistics.quantiles(delays, n=100)[98]
    report(f"{terminal.name} key to paint, 99th percentile", slowest, "ms", 16, beside)


class CpuShare:
    """How much of a core a process and its descendants have used since this was made."""

    def __init__(self, pid):
        self.pid, self.used, self.began = pid, cpu_seconds(pid), time.monotonic()

    def percent(self):
        return 100 * (cpu_seconds(self.pid) - self.used) / (time.monotonic() - self.began)


def watch_idle(terminals, seconds):
    """Side by side, which halves the wait."""
    shares = [CpuShare(terminal.process.pid) for terminal in terminals]
    samples = [[] for _ in terminals]
    for _ in range(IDLE_SAMPLES):
        for terminal, own in zip(terminals, samples):
            sent = terminal.drain(seconds / IDLE_SAMPLES / len(terminals))
            own.append((sent, resident_mb(terminal.process.pid)))
    for terminal, share, own in zip(terminals, shares, samples):
        name, (sent, sizes) = terminal.name, zip(*own)
        report(f"{name} idle, CPU with its worker", share.percent(), "%", 0.5)
        report(f"{name} idle, to the terminal", sum(sent) / seconds, "B/s", 200)
        most = f"most {max(sizes):.0f}"
        report(f"{name} memory with the worker", statistics.median(sizes), "MB", 60, most)


def measure_consoles(cluster, budgettop, seconds):
    controller = cluster.pid("slurmctld")
    before = cpu_seconds(controller)
    sweep_ms = min(bare_call_ms(budgettop, "all") for _ in range(3))
    sweeps = (
        100 * (cpu_seconds(controller) - before) / 3 / max(30, PAUSE_PER_SWEEP * sweep_ms / 1000)
    )

    share = CpuShare(controller)
    time.sleep(seconds / 4)
    alone = share.percent()

    with contextlib.ExitStack() as stack:
        terminals = []
        for screen in SCREENS:
            terminals.append(stack.enter_context(Terminal(budgettop, *screen)))
            measure_keys(terminals[-1], KEYS_SECONDS)
        await_database(cluster)
        # Until then a console counts as in use, and polls more often.
        for terminal in terminals:
            terminal.drain(ACTIVE_SECONDS / len(terminals) + sweep_ms / 1000)
        share = CpuShare(controller)
        watch_idle(terminals, seconds)
        polls = (share.percent() - alone) / len(terminals)
    beside = f"polls {polls:.2f} (above {alone:.2f} alone) + sweeps {sweeps:.2f}"
    report("slurmctld's CPU for each console", max(polls, 0) + sweeps, "%", 1, beside)


def measure_flatness(budgettop, polls):
    feed = budgettop.start(program=bench_tool("poll_often"))

    def poll(count):
        print(count, file=feed.stdin, flush=True)
        longest_ms = int(feed.stdout.readline())
        return longest_ms, resident_mb(feed.pid)

    _, early = poll(max(polls // 10, 10))
    longest_ms, late = poll(polls)
    feed.communicate()
    beside = f"{early:.1f} MB, then {late:.1f} MB; longest step {longest_ms} ms"
    report(f"growth over {polls:,} polls", late - early, "MB", round(early / 10, 1), beside)


def measure_size(cluster, budgettop, size, options):
    began = time.monotonic()
    cluster.grow(size // (1 + USERS_PER_ACCOUNT), USERS_PER_ACCOUNT)
    daily_usage(cluster, ACCOUNTS_WITH_A_PAST)
    wait_for(lambda: "DBD Agent queue size: 0" in cluster.run("sdiag").stdout, "the database")
    print(f"{size:,} associations, {options.jobs:,} jobs, Slurm {cluster.release}")
    measure_commands(budgettop, size)
    measure_first_screen(cluster, budgettop)
    # Long enough for an idle console to poll, which it does less often the more rows there are.
    measure_consoles(cluster, budgettop, max(options.seconds, size / 750))
    if options.polls:
        measure_flatness(budgettop, options.polls // (1 if size == WATCHED_SIZE else 20))
    report("all of that took", time.monotonic() - began, "s")


def measure(cluster, budgettop, options):
    budgettop.use(cluster)
    budgettop.configure(CONFIGURATION)
    if options.polls:
        print(f"A small cluster, where every poll reads every user, Slurm {cluster.release}")
        measure_flatness(budgettop, options.polls)
    add_jobs(cluster, options.jobs)
    for size in sorted(options.sizes):
        measure_size(cluster, budgettop, size, options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = [1200, WATCHED_SIZE, 60000]
    parser.add_argument("--sizes", type=int, nargs="*", default=sizes, help="multiples of 300")
    parser.add_argument("--jobs", type=int, default=10000)
    parser.add_argument("--seconds", type=int, default=45, help="to watch an idle console for")
    parser.add_argument("--polls", type=int, default=2000, help="to watch memory over; 0 for none")
    options = parser.parse_known_args()[0]
    os.umask(0o022)
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        cluster = Cluster.start(SLURM_CONF_LINES, database_mb=512)
        stack.callback(cluster.stop)
        budgettop = stack.enter_context(contextlib.closing(Budgettop(Path(folder) / "run")))
        measure(cluster, budgettop, options)


if __name__ == "__main__":
    main()
