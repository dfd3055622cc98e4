"""Each way of installing the last commit gives a program that works away from its source."""

import os
import shutil
import subprocess

import pytest

from harness import TOP

pytestmark = [
    pytest.mark.skipif(not (TOP / ".git").exists(), reason="packages are made from a git checkout"),
    pytest.mark.timeout(900),
]
JOBS = os.cpu_count()


@pytest.fixture
def shell(budgettop):
    """Runs a script in the test's folder. Builds are not optimised, which makes them quick."""

    def run(script):
        settings = {
            "TOP": TOP,
            "CFLAGS": "-O0",
            "MAKEFLAGS": f"-j{JOBS}",
            "DEB_BUILD_OPTIONS": f"noopt parallel={JOBS}",
            # The checkout may belong to the user behind sudo.
            "GIT_CONFIG_GLOBAL": budgettop.write("gitconfig", "[safe]\ndirectory = *\n"),
        }
        result = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=budgettop.folder,
            env=budgettop.environment(settings),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert result.returncode == 0, result.stdout[-5000:]
        return result.stdout

    return run


def assert_installed(budgettop, prefix):
    program = prefix / "bin/budgettop"
    assert "chem" in budgettop("--demo", "show", program=program, status=0).stdout
    assert "3-lower" in budgettop("replay", program=program, status=0).stdout
    for theme in (TOP / "themes").glob("*.theme"):
        budgettop("export", "--cast", "--theme", theme.stem, "1-raise", program=program, status=0)
    pages = [f"man/man{page.suffix[1:]}/{page.name}*" for page in (TOP / "doc").glob("*.[1-8]")]
    for pattern in (*pages, "doc/budgettop*/getting-started.md", "bash-*/*/budgettop"):
        assert list((prefix / "share").glob(pattern)), pattern


def test_quickstart_and_install_from_a_git_url(cluster, budgettop, console, shell):
    shell('git clone --quiet "file://$TOP" clone && clone/scripts/quickstart --build-only')
    quickstart = budgettop.folder / "clone/scripts/quickstart"
    for slurm_conf, shown in ((cluster.slurm_conf, "pcdefault"), ("/nonexistent", "DEMO")):
        screen = console(program=quickstart, env={"SLURM_CONF": slurm_conf})
        screen.wait_for(shown, timeout=200)
        screen.keys("q")
        assert screen.exit_status() == 0
    assert shell("git -C clone status --short") == ""

    shell('make -C clone install prefix="$PWD/prefix" && rm -rf clone')
    assert_installed(budgettop, budgettop.folder / "prefix")
    installed = budgettop.folder / "prefix/bin/budgettop"
    assert "pcdefault" in budgettop("show", program=installed, status=0).stdout


def test_distcheck_and_install_from_the_tarball(budgettop, shell):
    shell(
        """
        mkdir build && cd build
        "$TOP/configure" --quiet
        make distcheck UNIT=money FUZZ=amount
        tar -xzf budgettop-*.tar.gz && cd budgettop-*/
        ./configure --quiet --enable-werror --without-libslurm --prefix="$OLDPWD/../prefix"
        make install
        """
    )
    shutil.rmtree(budgettop.folder / "build")
    assert_installed(budgettop, budgettop.folder / "prefix")


def test_the_debian_packages_in_a_clean_system(cluster, budgettop, shell):
    shell('"$TOP/contrib/build-package" deb . && dpkg-deb --extract budgettop_*.deb root')
    assert "slurm" not in shell("dpkg-deb --field budgettop_*.deb Depends")
    assert (budgettop.folder / "root/usr/share/doc/budgettop/examples/budgettop.conf").exists()
    assert_installed(budgettop, budgettop.folder / "root/usr")

    # The configuration and the journal are the chroot's own, in their usual places.
    budgettop.write(
        "steps",
        f"""
        unset BUDGETTOP_CONFIG
        . "$TOP/scripts/packages.sh"
        apt_install ./budgettop_*.deb
        budgettop show 2>without-module || true
        budgettop --url {cluster.rest_url} show -P >through-rest
        apt_install ./budgettop-slurm{cluster.release}_*.deb
        printf '[money]\\ntres = cpu\\nprice = 0.05\\n' >/etc/budgettop.conf
        printf '[notify]\\ncommand = cat\\n' >>/etc/budgettop.conf
        budgettop show -A bio >before
        budgettop raise bio 100 --yes
        budgettop grant add paid 50 --name first --yes
        sed -n 's/^Exec[A-Za-z]*=+*//p' /usr/lib/systemd/system/budgettop-sync.service >timer
        sh -e timer >timer-output
        budgettop log >log
        """,
    )
    shell(f'SLURM_JWT={cluster.token("root")} "$TOP/tests/cluster/in-release" clean bash -eu steps')

    def saved(name):
        return (budgettop.folder / name).read_text()

    assert "no module for libslurm in /usr/lib/budgettop" in saved("without-module")
    assert "chem" in saved("through-rest")
    assert "$83.33" in saved("before")
    assert cluster.limits("bio") == {"cpu": 220000}
    assert "books opened" in saved("timer-output") and "No mail is due" in saved("timer-output")
    assert "first" in saved("log")


def test_the_rpm_packages(budgettop, shell):
    # rpm does not know the packages that dpkg installed.
    shell(
        """
        "$TOP/contrib/build-package" rpm . --nodeps --define 'optflags -O0'
        mkdir root && rpm2cpio budgettop-[0-9]*.rpm | cpio --extract --make-directories -D root
        """
    )
    assert_installed(budgettop, budgettop.folder / "root/usr")
    assert not (budgettop.folder / "root/usr/lib/budgettop").exists()
    assert "/usr/lib/budgettop/slurm-" in shell("rpm --query --list --package budgettop-slurm*.rpm")
    needed = shell("rpm --query --requires --package budgettop-*.rpm")
    assert all(name in needed for name in ("libcurl.so.4", "libncursesw.so.6", "libsqlite3.so.0"))
    assert "libslurm" not in needed


def test_configure_names_what_is_too_old_or_missing(budgettop, shell):
    budgettop.write("old/curl/curl.h", "#define LIBCURL_VERSION_NUM 0x071d00\n")
    budgettop.write("none/sqlite3.h", "#error as if it were not installed\n")
    configure = '! "$TOP/configure" --quiet --without-libslurm CPPFLAGS=-I'
    assert "too old:\n  libcurl: 7.61 or later is needed\n" in shell(configure + "old")
    missing = shell(configure + "none")
    assert "dnf install sqlite-devel" in missing and "zypper install sqlite3-devel" in missing
