"""The index beside the journal: who may read it, and that nothing depends on it."""

import fcntl
import os
import shutil
import subprocess

import pytest

from harness.changes import CENTS, log


@pytest.fixture
def index(cluster, budgettop):
    budgettop.configure(CENTS)
    cluster.set_limits("bio", "cpu=0")
    return budgettop.journal.with_name("journal.jsonl.index")


def add_grant(budgettop, name, *args, status=0, **options):
    words = ["grant", "add", "bio", "10", "--name", name, "--yes", *args]
    return budgettop(*words, status=status, **options)


def grants(budgettop, **options):
    listed = budgettop("grant", "bio", "--json", status=0, **options).json()["grants"]
    return [grant["name"] for grant in listed if grant["name"]]


def test_everyone_reads_the_books_and_nobody_their_secrets(budgettop, index):
    secrets = ["--reason", "secret-reason", "--id", "secret-id", "--email", "secret@example.org"]
    add_grant(budgettop, "nsf", *secrets)
    assert budgettop.journal.read_bytes().count(b"secret") >= 3
    assert b"secret" not in index.read_bytes()
    assert grants(budgettop, user="ben") == ["nsf"]

    # Any reader can take these.
    with index.open() as reader:
        fcntl.flock(reader, fcntl.LOCK_EX)
        fcntl.lockf(reader, fcntl.LOCK_SH)
        add_grant(budgettop, "doe")
        assert grants(budgettop, user="ben") == ["nsf", "doe"]


def test_private_usage_keeps_the_books_to_the_journals_readers(start_cluster, budgettop, index):
    budgettop.use(start_cluster("PrivateData=usage"))
    budgettop("raise", "bio", "1", "--yes", status=0)
    assert "books" not in budgettop("show", user="ben", status=0).stderr
    add_grant(budgettop, "nsf")
    assert index.stat().st_mode & 0o777 == 0o660
    refused = budgettop("grant", "bio", user="ben")
    assert "nsf" not in refused.stdout and "cannot read the books" in refused.stderr


def test_a_group_that_cannot_write_the_folder_keeps_the_index(budgettop, index):
    add_grant(budgettop, "nsf")
    budgettop.journal.parent.chmod(0o755)
    shutil.chown(budgettop.journal, group="labadmin")
    before = index.read_bytes()
    add_grant(budgettop, "doe", user="labadmin")
    assert index.read_bytes() == before and grants(budgettop, user="labadmin") == ["nsf", "doe"]
    os.utime(budgettop.journal, (0, 0))
    assert "not up to date" in budgettop("grant", "bio", user="ben").stderr

    budgettop("sync", "--yes", status=0)
    add_grant(budgettop, "nih", user="labadmin")
    assert grants(budgettop, user="ben") == ["nsf", "doe", "nih"]


def test_a_strangers_file_in_a_sticky_folder_is_not_believed(budgettop, index):
    add_grant(budgettop, "nsf")
    budgettop.journal.parent.chmod(0o1777)
    budgettop.journal.unlink()
    assert grants(budgettop) == ["nsf"]
    shutil.chown(index, "ben", "ben")
    assert grants(budgettop) == []


def test_a_damaged_index_is_mended_unless_read_only(budgettop, index):
    add_grant(budgettop, "nsf")
    damaged = index.read_bytes().replace(b"nsf", b"nsg")
    index.write_bytes(damaged)
    assert "is damaged" in budgettop("grant", "bio", user="ben").stderr
    assert "nsf" in budgettop("-r", "grant", "bio", status=0).stdout
    assert index.read_bytes() == damaged
    assert grants(budgettop) == grants(budgettop, user="ben") == ["nsf"]


def test_a_journal_with_books_that_is_moved_aside_stops_them(budgettop, index):
    add_grant(budgettop, "nsf")
    aside = budgettop.journal.rename(budgettop.folder / "aside")
    assert "start afresh" in add_grant(budgettop, "doe", status=1).stderr
    assert "start afresh" in budgettop("sync", "--yes", status=1).stderr
    findings = budgettop("doctor", "--json", status=1).json()["findings"]
    assert "journal-cut" in [finding["code"] for finding in findings]
    assert grants(budgettop) == ["nsf"]
    aside.replace(budgettop.journal)
    add_grant(budgettop, "doe")
    assert grants(budgettop) == ["nsf", "doe"]


@pytest.fixture
def small_disk(budgettop):
    """The journal's folder, with room for a journal but not for its index."""
    folder = budgettop.journal.parent
    mount = ["mount", "-t", "tmpfs", "-o", f"size={4 * os.sysconf('SC_PAGESIZE')}", "tmpfs", folder]
    if subprocess.run(mount, check=False).returncode != 0:
        pytest.skip("no file system can be mounted here")
    yield folder
    subprocess.run(["umount", folder], check=True)


def test_a_full_disk_costs_only_the_index(cluster, budgettop, index, small_disk):
    add_grant(budgettop, "nsf", "--id", "once")
    assert "done before" in add_grant(budgettop, "nsf", "--id", "once").stdout
    assert index.stat().st_size == 0
    assert grants(budgettop) == ["nsf"] and cluster.limits("bio") == {"cpu": 1000}
    assert {row["outcome"] for row in log(budgettop) if row["entry"]} == {"applied"}

    subprocess.run(["mount", "-o", "remount,size=4m", small_disk], check=True)
    budgettop("sync", "--yes", status=0)
    assert grants(budgettop, user="ben") == ["nsf"]
