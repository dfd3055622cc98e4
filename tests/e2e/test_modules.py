"""Surviving an upgrade of Slurm: which module is loaded, and what happens when none fits."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PROGRAM, TOP, descendants

pytestmark = pytest.mark.releases


class Installation:
    """A copy of the program and its module, laid out as `make install` does."""

    def __init__(self, budgettop, release):
        self.prefix = budgettop.folder / "prefix"
        self.program = self.prefix / "bin/budgettop"
        self.module = self.prefix / f"lib/budgettop/slurm-{release}.so"
        self._budgettop = budgettop
        for copy, folder in ((self.program, "."), (self.module, "slurm-modules")):
            copy.parent.mkdir(parents=True)
            shutil.copy(PROGRAM.parent / folder / copy.name, copy)

    def __call__(self, *args, status=0, **options):
        return self._budgettop(*args, program=self.program, status=status, **options)

    def reads(self, **options):
        return "pcdefault" in self("show", **options).stdout

    def refusal(self, **options):
        return self("show", status=1, **options).stderr


@pytest.fixture
def installed(cluster, budgettop):
    return Installation(budgettop, cluster.release)


def slurm_of_2031(budgettop):
    """The files by which a Slurm is known, reached through a link. Gives its plugin, and PATH."""
    budgettop.write("opt/31.05.2/bin/sinfo", "").chmod(0o755)
    plugin = budgettop.write("opt/31.05.2/lib64/slurm/accounting_storage_slurmdbd.so", "")
    source = "const unsigned plugin_version = 0x1f0502;"
    subprocess.run(["cc", "-shared", "-o", plugin, "-xc", "-"], input=source, text=True, check=True)
    (budgettop.folder / "opt/current").symlink_to("31.05.2")
    return plugin, {"PATH": f"{budgettop.folder}/opt/current/bin:{budgettop.environment()['PATH']}"}


def test_one_installation_reads_each_release(cluster, budgettop):
    prefix = os.environ.get("INSTALLED_SIDE_BY_SIDE")
    if not prefix:
        pytest.skip("it needs the builds for 24.11 and 26.05 of scripts/test --all-releases")
    modules = sorted(os.listdir(f"{prefix}/lib/budgettop"))
    assert modules == ["slurm-24.11.so", "slurm-26.05.so"]
    for env in ({}, {"PATH": "/nonexistent"}):
        shown = budgettop("show", "-P", program=f"{prefix}/bin/budgettop", env=env, status=0)
        assert "chem" in shown.stdout and shown.stdout == budgettop("show", "-P").stdout


def test_without_a_module_it_runs_and_explains_itself(cluster, installed):
    installed.module.unlink()
    assert installed("--version").stdout.startswith("budgettop ")
    assert "engineering" in installed("--demo", "show").stdout
    assert "REPLAY" in installed("export", "--cast", min((TOP / "lessons").glob("1-*"))).stdout

    message = installed.refusal()
    assert f" is {cluster.release}, " in message and "--demo" in message
    command = (
        rf"`./configure --with-slurm=(\S+) --prefix={installed.prefix} && make install-module`"
    )
    assert Path(re.search(command, message)[1], "include/slurm/slurm.h").exists()
    assert "found no Slurm" in installed.refusal(env={"PATH": "/nonexistent"})

    token = {"SLURM_JWT": cluster.token("root")}
    assert "pcdefault" in installed("--url", cluster.rest_url, "show", env=token).stdout


def test_the_old_libslurm_is_not_used_after_an_upgrade(budgettop, installed):
    _, upgraded = slurm_of_2031(budgettop)
    message = installed.refusal(env=upgraded)
    assert "is 31.05" in message and f"--with-slurm={budgettop.folder}/opt/current " in message


def test_a_damaged_plugin_says_nothing_about_the_release(budgettop, installed):
    plugin, upgraded = slurm_of_2031(budgettop)
    whole = plugin.read_bytes()
    for damaged in (b"", whole[:40], whole[: len(whole) // 2], whole[:16] + b"\xff" * 4000):
        plugin.write_bytes(damaged)
        assert installed.reads(env=upgraded)


def test_modules_for_other_releases_are_passed_over(installed):
    for release in ("20.02", "31.05"):
        installed.module.with_name(f"slurm-{release}.so").write_text("never loaded")
    assert installed.reads()
    assert installed.reads(env={"PATH": None})


def test_a_module_of_another_build_is_refused(installed):
    version = installed("--version").stdout.split()[1].encode()
    content = installed.module.read_bytes()
    stamp = re.search(re.escape(version) + rb"-\d+\0", content)[0]
    installed.module.write_bytes(content.replace(stamp, stamp[:-2] + b"x\0"))
    message = installed.refusal()
    assert "from another build" in message and "make install-module" in message


def test_a_module_whose_libslurm_is_gone_says_how_to_build_it(installed):
    installed.module.write_bytes(
        installed.module.read_bytes().replace(b"libslurm.so.", b"libslurn.so.")
    )
    message = installed.refusal()
    assert "libslurn.so." in message and "make install-module" in message


@pytest.mark.parametrize("levels_up", [0, 1, 2])
def test_nothing_is_loaded_from_where_another_user_can_write(installed, levels_up):
    path = [installed.module, *installed.module.parents][levels_up]
    for owner, mode in (("ana", 0o755), ("root", 0o775), ("root", 0o757)):
        shutil.chown(path, owner)
        path.chmod(mode)
        assert f"another user can change {path}," in installed.refusal()


def test_whoever_can_replace_the_program_may_own_its_modules(installed):
    for path in installed.prefix.rglob("*"):
        shutil.chown(path, "ana", "users")
        path.chmod(0o775)
    assert installed.reads()


def test_only_the_worker_loads_libslurm_and_nothing_loads_libcurl(cluster, console):
    screen = console()
    screen.wait_for("pcdefault")
    # Unlike Python, cat carries on past a task that has just ended.
    workers = [f"/proc/{pid}/maps" for pid in descendants(screen.pid)]
    theirs = subprocess.run(["cat", "/dev/null", *workers], capture_output=True, text=True).stdout
    own = Path(f"/proc/{screen.pid}/maps").read_text()
    assert "libslurm" not in own and "libslurm" in theirs and "libcurl" not in own + theirs


def test_a_damaged_library_stops_only_what_needs_it(cluster, budgettop, console):
    for name in ("libncursesw.so.6", "libsqlite3.so.0", "libcurl.so.4"):
        damaged = {"LD_LIBRARY_PATH": budgettop.write(f"damaged/{name}", "").parent}
    shown = budgettop("show", env=damaged, status=0)
    assert "pcdefault" in shown.stdout and shown.stderr == ""

    before = cluster.dump()
    refused = budgettop("set", "chem", "500min", "-y", env=damaged, status=1)
    assert "the journal needs libsqlite3.so.0, which cannot be loaded" in refused.stderr
    assert cluster.dump() == before
    budgettop("grant", "add", "chem", "5h", "--name", "g", "-y", status=0)
    warning = budgettop("show", env=damaged, status=0).stderr
    assert "without the grants: the journal needs libsqlite3.so.0" in warning

    screen = console("--demo", env=damaged)
    screen.wait_for("the console needs libncursesw.so.6")
    assert screen.exit_status() == 1
