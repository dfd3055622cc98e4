"""The folder boundaries of doc/architecture.md."""

import re

from harness import TOP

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
