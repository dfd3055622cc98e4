"""Recording, replay, practice and export, with no Slurm."""

import json
import re
import resource
import subprocess

import pytest
from harness import TOP

DEMO = {"BUDGETTOP_DEMO": "seed=7,time=1798200000,speed=0"}
FORMAT_1 = TOP / "tests/data/recording-format-1.jsonl"
HEADER = '{"format":"budgettop recording","version":1,"started":1798200000}\n'
OPENING = HEADER + '[0,"source",{}]\n[0,"frame",{}]\n'


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def script(path):
    """What the author of a recording did."""
    doings = ("action", "caption")
    return [body.get("name") or body["text"] for _, kind, body in records(path) if kind in doings]


def test_keys_start_caption_and_stop_a_recording(budgettop, console):
    taken = budgettop.write("taken.jsonl", "precious")
    demo = console("--demo", env=DEMO)
    demo.wait_for("chem")
    demo.type("R")
    demo.wait_for(re.compile(r"Record to: budgettop-\d{8}-\d{6}\.jsonl"))
    demo.type("\x15taken.jsonl\n")
    demo.wait_for("never replaces a file")
    demo.type("\x15new.jsonl\n")
    demo.wait_for("REC ")
    demo.type("jNnot this")
    demo.keys("Escape")
    demo.type("NLook here\nUR")
    assert "REC " not in demo.wait_for("Saved new.jsonl")
    path = budgettop.folder / "new.jsonl"
    assert script(path) == ["down", "Look here", "units"]
    assert records(path)[-1][1] == "end"
    assert path.stat().st_mode & 0o777 == 0o600
    assert taken.read_text() == "precious"
    refused = console("--demo", "--record", taken)
    assert refused.exit_status() == 1
    assert taken.read_text() == "precious"


def test_a_typed_name_may_start_at_home(budgettop, console):
    demo = console("--demo", env=DEMO)
    demo.wait_for("chem")
    demo.type("R\x15~/lesson.jsonl\n")
    demo.wait_for("REC ")
    demo.type("jR")
    demo.wait_for("Saved")
    assert script(budgettop.home() / "lesson.jsonl") == ["down"]


def test_a_read_only_login_cannot_name_the_file(budgettop, console):
    demo = console("--demo", "--readonly", env=DEMO)
    demo.wait_for("chem")
    demo.type("R")
    name = re.search(r"budgettop-[\d-]+\.jsonl", demo.wait_for("REC ", "Recording to"))[0]
    demo.type("jR")
    demo.wait_for("Saved")
    assert script(budgettop.folder / name) == ["down"]


def test_a_crash_loses_nothing_that_was_shown(budgettop, console):
    path = budgettop.folder / "crash.jsonl"
    demo = console("--demo", "--record", path, env=DEMO)
    demo.wait_for("chem")
    demo.type("/chem\n+250\n")
    demo.wait_for("$24,250.00")
    demo.close()
    console("replay", path).wait_for("$24,250.00", "The end", "is cut short")


def test_a_full_disk_stops_the_recording_and_not_the_console(budgettop, console):
    path = budgettop.folder / "full.jsonl"
    demo = console("--demo", "--record", path, env=DEMO)
    demo.wait_for("chem", "REC ")
    room = path.stat().st_size + 50
    resource.prlimit(demo.pid, resource.RLIMIT_FSIZE, (room, room))
    demo.type("j")
    assert "REC " not in demo.wait_for("Recording stopped: cannot write")
    demo.type("/chem\n+250\n")
    demo.confirm()
    demo.wait_for("Done")
    demo.type("q")
    assert demo.exit_status() == 0
    console("replay", path).wait_for("chem", "is cut short")


def test_format_1_plays_to_its_end_with_no_configuration(budgettop, console):
    budgettop.configure("this is not a configuration")
    replay = console("replay", FORMAT_1, size=(100, 30))
    replay.wait_for("REPLAY", "25 Dec", "A top-up")
    replay.type("}}}}")
    replay.wait_for("The end", "$24,250.00", "for the sp")
    replay.type(" ")
    replay.wait_for("The end")
    replay.resize(30, 8)
    replay.wait_for("REPLAY", "The end")


def test_steps_chapters_and_exploring(console):
    replay = console("replay", "--paused", FORMAT_1)
    replay.wait_for("Paused")
    replay.type("]")
    replay.wait_for("A top-up")
    replay.type("]")
    replay.wait_for("Now the plan", "Filter: chem")
    replay.type("....")
    replay.wait_for("Raise by", "+ 250")
    replay.type(".")
    replay.wait_for("sacctmgr", "Enter")
    replay.type("4")
    assert "sacctmgr" not in replay.wait_for("bigmem")
    replay.type(",.")
    replay.wait_for("sacctmgr")
    replay.type("y1+")
    replay.wait_for("Read-only")
    replay.type("Z")
    replay.wait_for("The end", "$24,250.00")
    replay.type("[[")
    assert "$24,250.00" not in replay.wait_for("A top-up")
    replay.type("q")
    assert replay.exit_status() == 0


def test_practice_from_a_replay_and_back(budgettop, console):
    replay = console("replay", "--paused", FORMAT_1)
    replay.wait_for("Paused")
    replay.type("]]P")
    replay.wait_for("PRACTICE on a copy of campus")
    replay.type("+1000\n")
    assert replay.wait_for("$25,000.00").count("PRACTICE") >= 3
    replay.confirm()
    replay.wait_for("Done")
    replay.type("P")
    screen = replay.wait_for("REPLAY", "Now the plan", "$24,000.00")
    assert "PRACTICE" not in screen
    assert not budgettop.journal.exists()


def test_damage_shows_no_figures_of_another_moment(budgettop, console):
    lines = FORMAT_1.read_text().splitlines(keepends=True)
    change = next(i for i, line in enumerate(lines) if '"change"' in line[:20])
    lines[change] = lines[change][:30] + "\n"
    path = budgettop.write("damaged.jsonl", "".join(lines))
    replay = console("replay", path.name)
    replay.type("Z")
    assert "$" not in replay.wait_for(f"damaged.jsonl is damaged at line {change + 1}")
    assert "damaged at line" in budgettop("export", "--cast", path, status=1).stderr


def test_asciinema_plays_the_cast(budgettop):
    cast = budgettop("export", "--cast", "--size", "90x28", FORMAT_1, status=0).stdout
    header, *events = map(json.loads, cast.splitlines())
    assert (header["version"], header["width"], header["height"]) == (2, 90, 28)
    assert [text for _, code, text in events if code == "m"] == ["A top-up", "Now the plan"]
    times = [time for time, _, _ in events]
    assert times == sorted(times)
    command = ["asciinema", "play", "--speed", "100", budgettop.write("a.cast", cast)]
    played = subprocess.run(
        command, env=budgettop.environment(), capture_output=True, start_new_session=True
    )
    assert played.returncode == 0, played.stderr
    assert played.stdout.decode() == "".join(text for _, code, text in events if code == "o")
    assert b"$24,250.00" in played.stdout


def test_a_caption_stays_text(budgettop, console):
    path = budgettop.write("a.jsonl", OPENING + '[0,"caption",{"text":"a\\u001b]0;b\\u0007c"}]\n')
    console("replay", path).wait_for("a?]0;b?c")
    cast = budgettop("export", "--cast", path, status=0)
    assert "\\u001b]" not in cast.stdout and "\\u0007" not in cast.stdout
    assert "is cut short" in cast.stderr


@pytest.mark.parametrize(
    "args, status, cause",
    [
        (["replay", "missing"], 1, "cannot read missing"),
        (["replay", "."], 1, "Is a directory"),
        (["replay", "budgettop.conf"], 1, "is not a budgettop recording"),
        (["replay", FORMAT_1], 2, "needs a terminal"),
        (["export", FORMAT_1], 2, "choose --cast"),
        (["export", "--cast", "--size", "80", FORMAT_1], 2, "columns and rows"),
        (["export", "--cast", "--keep-notes", FORMAT_1], 2, "goes with --anonymise"),
    ],
)
def test_refusals(budgettop, args, status, cause):
    result = budgettop(*args, status=status)
    assert cause in result.stderr and result.stdout == ""


def test_files_past_the_limits_are_refused_quickly(budgettop):
    huge = budgettop.write("huge", HEADER)
    with huge.open("r+b") as file:
        file.truncate(513 << 20)
    for path, cause in [
        (huge, "over 512 MB"),
        (budgettop.write("long", OPENING + "\n" * 2_000_000), "2000000 lines"),
        (
            budgettop.write("wide", f'{OPENING}[0,"frame",{{"a":[{"1," * 4_000_000}1]}}]\n'),
            "values",
        ),
        (budgettop.write("deep", f'{OPENING}[0,"frame",{{"a":{"[" * 100_000}\n'), "not JSON"),
    ]:
        result = budgettop("export", "--anonymise", path, status=1, timeout=20, memory_mb=150)
        assert cause in result.stderr
