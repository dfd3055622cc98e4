"""The folder boundaries of doc/architecture.md."""

import graphlib
import re
import subprocess

import pytest

from harness import PROGRAM, TOP

SOURCES = {
    str(path.relative_to(TOP / "src")): path.read_text() for path in (TOP / "src").rglob("*.[ch]")
}


def allowed_folders():
    rows = re.findall(
        r"^\| `(\w+)/` \|.*\|(.*)\|$", (TOP / "doc/architecture.md").read_text(), re.M
    )
    allowed = {}
    for folder, named in rows:
        allowed[folder] = {folder, "base"}.union(
            *(allowed[name] for name in re.findall(r"\w+", named))
        )
    return allowed


def files_with(pattern):
    return {name for name, text in SOURCES.items() if re.search(pattern, text)}


def test_folders_include_only_what_they_may():
    allowed = allowed_folders()
    assert set(allowed) == {name.split("/")[0] for name in SOURCES if "/" in name}
    crossings = [
        f"{name} includes {folder}/"
        for name, text in SOURCES.items()
        for folder in re.findall(r'#include "(\w+)/', text)
        if "/" in name and folder not in allowed[name.split("/")[0]]
    ]
    assert crossings == []


def test_each_library_stays_in_its_folder():
    for header, folder in (
        ("slurm/", "source/libslurm/"),
        ("curl/", "http/"),
        ("sqlite3", "journal/"),
        ("(ncursesw/)?n?curses", "ui/"),
    ):
        users = files_with(f"#include <{header}")
        assert users and all(name.startswith(folder) for name in users), users


def test_only_the_gate_writes():
    assert {name for name in files_with(r"\bsource_write\(") if not name.startswith("source/")} == {
        "change/gate.c"
    }


def test_only_main_exits():
    assert files_with(r"\bexit\([^)]") <= {"main.c"}


def test_arithmetic_reads_no_clock_and_prints_nothing():
    impure = files_with(r"\b(clock_now|time|printf|fprintf|fopen|file_read_text)\(")
    assert [name for name in impure if re.match(r"rules/|money/|weights/(?!readers)", name)] == []


def symbols(path, *options):
    listing = subprocess.run(["nm", *options, path], capture_output=True, text=True, check=True)
    return {line.split()[-1] for line in listing.stdout.splitlines()}


def test_calls_within_the_frame_go_one_way():
    objects = {
        name: PROGRAM.parent / "obj/src" / (name[:-1] + "o")
        for name in SOURCES
        if re.fullmatch(r"ui/frame/.*\.c", name)
    }
    if not (PROGRAM.parent / "obj").is_dir():
        pytest.skip("the program under test is not in its build folder")
    defined = {name: symbols(path, "--defined-only", "-g") for name, path in objects.items()}
    used = {name: symbols(path, "-u") for name, path in objects.items()}
    calls = {name: {other for other in objects if used[name] & defined[other]} for name in objects}
    assert "ui/frame/console.c" in calls["ui/frame/connection.c"]
    graphlib.TopologicalSorter(calls).prepare()  # raises CycleError, naming the files


def test_every_file_that_the_architecture_names_exists():
    named = re.findall(r"`([a-z_]+/[a-z_/]+\.[ch])`", (TOP / "doc/architecture.md").read_text())
    assert len(named) > 30 and set(named) <= set(SOURCES)
