"""Pasting into the console, in tmux."""

import os
import signal

import pytest
from harness import wait_for

STILL = {"BUDGETTOP_DEMO": "seed=7,time=1798200000,speed=0"}
PROSE = "see the proxy settings"


@pytest.fixture
def demo(console):
    def start(**options):
        screen = console("--demo", **{"env": STILL, **options})
        screen.wait_for("DEMO", "engineering")
        return screen

    return start


def assert_nothing_was_written(screen):
    """The demo's journal starts with no entry that could be undone."""
    screen.keys("Escape", "1", "u")
    screen.wait_for("Cannot undo")


def test_a_paste_in_brackets_is_text(demo):
    screen = demo()
    screen.paste(f"{PROSE} q \x03 \x1a \x1b[A\n" * 200)
    screen.wait_for("Nothing here takes pasted text", "─ engineering ─")
    screen.type("/chem\n+")
    screen.paste("250\n")
    screen.wait_for("Raise by: 250", "Enter Preview")
    screen.keys("Enter")
    screen.wait_for("y Apply")
    screen.paste("y\n")
    screen.wait_for("Nothing here takes pasted text", "y Apply")
    screen.type("r")
    screen.paste("für die\nThèse\n")
    screen.wait_for("Reason: für die Thèse", "Enter Keep")
    screen.keys("Enter")
    screen.confirm()
    screen.wait_for("Done: chem $24,000.00 -> $24,250.00")


@pytest.mark.parametrize("text", [PROSE, f"{PROSE}\n" * 500], ids=["short", "long"])
def test_a_paste_without_brackets_writes_nothing(demo, text):
    screen = demo()
    screen.paste(text, brackets=False)
    screen.wait_for("looked like pasted text")
    screen.paste("y", brackets=False)
    assert_nothing_was_written(screen)


@pytest.mark.parametrize("text", [b"yesterday", b"Y\xe9ti"])
def test_text_that_starts_with_y_is_no_consent(demo, text):
    screen = demo()
    screen.type("x")
    screen.wait_for("y Apply")
    screen.paste(text, brackets=False)
    screen.wait_for("looked like pasted text")
    assert_nothing_was_written(screen)


def test_a_plan_ignores_a_y_typed_ahead_and_takes_the_next(demo):
    screen = demo()
    screen.type("/chem\n+250\ny")
    screen.wait_for("before this plan was shown are ignored")
    screen.confirm()
    screen.wait_for("Done: chem $24,000.00 -> $24,250.00")


def test_a_paste_that_never_ends_does_not_wedge_the_console(demo):
    screen = demo()
    screen.type(f"\x1b[200~{PROSE}")
    screen.wait_for("Nothing here takes pasted text")
    screen.type("q")
    assert screen.exit_status() == 0


def shown_paste(screen, word):
    """What a program that never asked for brackets gets."""
    screen.paste(word)
    return screen.wait_for(word)


@pytest.mark.parametrize("ending", ["q", "C-z", signal.SIGTERM, signal.SIGSEGV, signal.SIGUSR1])
def test_the_shell_is_not_left_with_brackets(demo, ending):
    screen = demo(in_shell=True, env={**STILL, "ASAN_OPTIONS": "handle_segv=0"})
    screen.keys(ending) if isinstance(ending, str) else os.kill(screen.pid, ending)
    wait_for(lambda: screen.query("pane_current_command") == "bash", "the shell")
    screen.type("stty sane; cat -v\n")
    wait_for(lambda: screen.query("pane_current_command") == "cat", "cat to start")
    assert "200~" not in shown_paste(screen, "plain")
    if ending == "C-z":
        screen.keys("C-c")
        wait_for(lambda: screen.query("pane_current_command") == "bash", "the shell")
        screen.type("fg\n")
        screen.wait_for("engineering")
        screen.paste(PROSE)
        screen.wait_for("Nothing here takes pasted text")
