"""The console as a citizen of the terminal: signals, sizes, colours, keys and the mouse."""

import os
import re
import signal
import subprocess

import pytest
from harness import wait_for

STILL = {"BUDGETTOP_DEMO": "seed=7,time=1798200000,speed=0"}
COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-8]|4[0-8]|9[0-7]|10[0-7])[;m]")


@pytest.fixture
def demo(console):
    def start(*args, env=None, **options):
        screen = console("--demo", *args, env={**STILL, **(env or {})}, **options)
        screen.wait_for("DEMO", "engineering")
        return screen

    return start


def user_file(budgettop, name, text):
    path = budgettop.home(None) / ".config" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def is_sane(screen):
    modes = subprocess.check_output(["stty", "-a", "-F", screen.query("pane_tty")], text=True)
    return (
        screen.query("alternate_on") == "0"
        and screen.query("cursor_flag") == "1"
        and {"isig", "opost"} <= set(modes.split())
    )


@pytest.mark.parametrize("ending", ["q", "C-c", signal.SIGTERM])
def test_every_ending_leaves_the_terminal_sane(demo, ending):
    screen = demo(in_shell=True)
    assert not is_sane(screen)
    screen.keys(ending) if isinstance(ending, str) else os.kill(screen.pid, ending)
    wait_for(lambda: is_sane(screen), "a sane terminal")
    screen.type("echo status $?\n")
    screen.wait_for("status 0")


def test_ctrl_z_stops_and_fg_repaints(demo):
    screen = demo(in_shell=True)
    screen.keys("C-z")
    screen.wait_for("Stopped")
    assert is_sane(screen)
    screen.type("fg\n")
    screen.wait_for("engineering")
    screen.keys("Down")
    screen.wait_for("─ aero ─")


def test_columns_come_and_go_with_the_width(demo):
    screen = demo()
    screen.resize(160, 40)
    screen.wait_for("BURN NOW", "BLOCKED by medicine")
    screen.resize(2, 2)
    screen.resize(44, 12)
    screen.wait_for("LEFT", "q Quit", lambda shown: "BURN" not in shown)


@pytest.mark.parametrize(
    "args, env", [(["--ascii"], {}), ([], {"TERM": "vt100", "LANG": "C", "LC_ALL": "C"})]
)
def test_ascii(demo, args, env):
    shown = demo(*args, env=env).wait_for("####", "q Quit")
    assert shown.isascii()


def test_an_unknown_terminal_is_drawn_as_xterm(demo):
    screen = demo(env={"TERM": "xterm-unheard-of"})
    screen.wait_for("■■■", "does not know the terminal xterm-unheard-of", "xterm-256color")
    screen.keys("Down")
    screen.wait_for("── aero ─")


@pytest.mark.parametrize(
    "env, colour",
    [
        ({"COLORTERM": "truecolor"}, "48;2;20;24;31m"),
        ({}, "48;5;234m"),
        ({"TERM": "screen"}, "[40m"),
        ({"NO_COLOR": "1"}, None),
    ],
)
def test_a_theme_falls_back_to_the_terminals_colours(demo, env, colour):
    screen = demo("--theme", "dark", env=env)
    screen.wait_for("q Quit")
    shown = screen.screen(colours=True)
    assert colour in shown if colour else not COLOUR.search(shown)


def test_themes_come_from_the_users_file_and_cycle(budgettop, demo):
    user_file(budgettop, "btop/themes/mine.theme", 'theme[main_fg]="#ff0000"')
    user_file(budgettop, "budgettop/budgettop.conf", "[display]\ntheme = monochrome")
    screen = demo()
    assert not COLOUR.search(screen.screen(colours=True))
    screen.keys("C")
    screen.wait_for("Theme: mine")
    assert "38;5;196m" in screen.screen(colours=True)


def test_themes_are_read_before_the_console_starts(budgettop, demo):
    user_file(budgettop, "budgettop/themes/mine.theme", 'theme[main_fg]="#ff0000"')
    user_file(budgettop, "budgettop/themes/broken.theme", "no theme")
    (mine,) = budgettop.home().rglob("mine.theme")
    os.mkfifo(mine.with_name("a-pipe.theme"))
    screen = demo("--theme", budgettop.write("other.theme", 'theme[main_fg]="#00ff00"'))
    mine.unlink()
    screen.keys("C")
    screen.wait_for("Theme: mine")


def test_keys_can_be_rebound(budgettop, demo):
    user_file(budgettop, "budgettop/budgettop.conf", "[keys]\nraise = a")
    screen = demo()
    screen.wait_for("a Raise")
    screen.type("+ja")
    screen.wait_for("Raise aero")


def test_the_mouse_is_off_until_asked_for(demo):
    assert demo().query("mouse_any_flag") == "0"
    screen = demo("--mouse")
    assert screen.query("mouse_any_flag") == "1"
    screen.type("\x1b[M" + chr(32) + chr(32 + 8) + chr(32 + 6))
    screen.wait_for("─ ml ─")


def test_it_can_start_on_some_accounts(demo):
    screen = demo("-A", "aero")
    assert "science" not in screen.wait_for("▾ aero", "Only aero")
    screen.keys("Escape")
    screen.wait_for("science")


@pytest.mark.parametrize(
    "args, env, cause",
    [(["--theme", "nosuch"], {}, "high-contrast"), ([], {"TERM": "dumb"}, "budgettop show")],
)
def test_what_cannot_start_says_why(console, args, env, cause):
    screen = console("--demo", *args, env=env, size=(300, 24))
    assert screen.exit_status() == 1
    assert cause in screen.tmux("capture-pane", "-p", "-J", "-S", "-")


def test_off_a_terminal_it_prints_the_table(budgettop):
    assert (
        budgettop("--demo", env=STILL, status=0).stdout
        == budgettop("--demo", "show", env=STILL).stdout
    )
