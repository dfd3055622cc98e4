"""A session on a real cluster: recorded, replayed with the cluster gone, practised, exported."""

import contextlib
import json
import re
import time

from harness import wait_for
from harness.processes import state

CONFIG = """
    [money]
    tres = cpu
    price = 0.05
    [account chem]
    tres = billing
    price = 0.001
    [slurm]
    poll = 60
    """

# Keys, and what shows that their outcome has come.
SESSION = [
    ("j", ""),
    ("/", ""),
    ("b", ""),
    ("i", ""),
    ("Enter", ""),
    ("+", "Raise bio"),
    ("2", ""),
    ("5", ""),
    ("Enter", "y Apply"),
    ("r", "Reason"),
    ("Z", ""),
    ("Enter", ""),
    ("y", "$108.33"),
    ("Escape", ""),
    ("U", ""),
    ("2", ""),
    ("3", "secret_job"),
    ("4", "thin"),
    ("5", "bio"),
    ("6", ""),
    ("1", ""),
]

# The partition gpu is left out: that is a TRES as well.
NAMES = (
    "lab science chem bio pcdefault paid grant normal ana ben pi_chem pi_bio labadmin compute thin "
    "hpc1 hpc2 hpc thin1 gpu1 secret_job Zebra chemi scien"
).split()


def bodies(text):
    return [json.loads(line)[2] for line in text.splitlines()[1:]]


def actions(path):
    return path.read_bytes().count(b',"action",{')


def body(screen):
    """Without the clock, the badges, the tabs that give way to them, the timeline and the keys."""
    header, tabs, *rest = screen.replace("─ REPLAY ─", "─" * 10).splitlines()[:23]
    return [header[:64], re.sub(" +(c Cloud|S Statement|REC|REPLAY).*", "", tabs), *rest]


def settled(console, path, action_count, wanted):
    """The screen and the length of the recording, once the console has nothing left to do."""

    def look():
        return path.stat().st_size, body(console.screen()), state(console.pid)

    def is_still():
        before = look()
        time.sleep(0.1)
        return before if before == look() and before[2] == "S" else None

    wait_for(lambda: actions(path) == action_count, "the key to be recorded")
    console.wait_for(wanted)
    return wait_for(is_still, "the console to rest")[:2]


def take_cluster_away(budgettop):
    budgettop.cluster = None
    budgettop.config.unlink()
    budgettop.journal.unlink(missing_ok=True)


def test_each_screen_replays_as_it_was(start_cluster, budgettop, console):
    cluster = start_cluster("")
    budgettop.use(cluster)
    budgettop.configure(CONFIG)
    cluster.sbatch("-A bio -n 1 -t 10 -J secret_job --hold", user="ben")
    path = budgettop.folder / "session.jsonl"
    live = console("--record", path)
    live.wait_for("REC", "science")
    seen = []
    for key, wanted in SESSION:
        live.keys(key)
        seen.append(settled(live, path, len(seen) + 1, wanted))
    live.keys("q")
    assert live.exit_status() == 0
    assert cluster.limits("bio") == {"cpu": 130000}
    assert path.stat().st_mode & 0o777 == 0o600
    cluster.kill("slurmctld")
    cluster.kill("slurmdbd")
    take_cluster_away(budgettop)

    # The timeline takes one more line.
    replay = console("replay", "--paused", path, size=(80, 25))
    replay.wait_for("REPLAY", "Paused")
    content = path.read_bytes()
    for length, screen in seen:
        replay.keys(".")
        shown_by = replay
        if b',"action",' not in content[length : length + 24]:
            # Data came between the look and the next key, so look at the earlier moment.
            earlier = budgettop.write("earlier.jsonl", content[:length])
            shown_by = console("replay", earlier, size=(80, 25))
            shown_by.keys("Z")
        with contextlib.suppress(AssertionError):
            shown_by.wait_for(lambda shown: body(shown) == screen)
        assert body(shown_by.screen()) == screen


def test_an_anonymised_copy_names_nobody_and_no_recording_has_the_token(
    cluster, budgettop, console
):
    budgettop.use(cluster, "both")
    budgettop.configure(CONFIG)
    cluster.sbatch("-A chem -n 1 -t 10 -J secret_job", user="ana")
    path = budgettop.folder / "session.jsonl"
    live = console("--record", path)
    live.wait_for("REC", "science")
    live.type("NZebra asks for chem\n/scien\n/chemi\x7f\n=1\n")
    live.wait_for("y Apply")
    live.type("rZebra of bio\n")
    live.wait_for("Zebra of bio", "y Apply")
    live.type("y")
    live.wait_for("Done")
    live.keys("Escape")
    live.type("/chem\nmbi")
    live.keys("Escape")
    for pane, wanted in ("2", "chem"), ("3", "secret_job"), ("4", "thin"), ("5", "Zebra"):
        live.keys(pane)
        live.wait_for(wanted)
    live.type("6q")
    assert live.exit_status() == 0
    original = path.read_text()
    assert budgettop.environment()["SLURM_JWT"] not in original
    assert cluster.rest_url not in original

    def found_in(text):
        return {name for name in NAMES if re.search(rf"(?i)(?<![a-z]){name}(?![a-z])", text)}

    assert found_in(original) == set(NAMES)
    copy = budgettop("export", "--anonymise", path, status=0).stdout
    assert found_in(copy) == set()
    assert "/tmp" not in copy and '"Chapter 1"' in copy
    assert not any("key" in line for line in bodies(copy) if line.get("name") == "type")
    with_notes = budgettop("export", "--anonymise", "--keep-notes", path, status=0).stdout
    assert found_in(with_notes) == {"Zebra"}
    assert re.search(r"Zebra asks for account\d", with_notes)
    cast = budgettop("export", "--anonymise", "--cast", path, status=0).stdout
    assert found_in(cast) == set()
    assert re.search(r"Set account\d on cluster1", cast)


def test_practice_touches_neither_the_cluster_nor_the_journal(cluster, budgettop, console):
    budgettop.configure(CONFIG)
    job = cluster.sbatch("-A bio -n 4 -t 6000 -J doomed", user="ben")
    cluster.wait_for_job(job, "RUNNING")
    before = cluster.dump()
    practice = console("--practice", user="ana")
    practice.wait_for("PRACTICE on a copy of lab", "no new ones arrive")
    practice.type("3")
    practice.wait_for("doomed")
    practice.type("1/bio\n=0\n")
    screen = practice.wait_for("Type bio", "kill", str(job))
    assert screen.count("PRACTICE") >= 3
    practice.type("bio\n")
    practice.wait_for("Done")
    practice.type("3")
    practice.wait_for(lambda screen: "doomed" not in screen and "Done" not in screen)
    practice.type("q")
    assert practice.exit_status() == 0
    assert cluster.dump() == before
    cluster.wait_for_job(job, "RUNNING")
    assert not budgettop.journal.exists()
