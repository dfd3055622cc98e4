"""The shipped lessons, and a trainer's own captions and tasks."""

import re
import shutil

import pytest
from harness import PROGRAM, TOP, tool, wait_for
from harness.books import BOOKS, add_account

FORMAT_1 = TOP / "tests/data/recording-format-1.jsonl"
LESSONS = [
    ("1-raise", "Raise a budget", "$53,000.00"),
    ("2-why", "Find out why a job waits", "Raise medicine"),
    ("3-lower", "Lower a budget without killing jobs", "Slurm will kill"),
    ("4-grants", "Add a grant, and see what happens at its end", "Add a grant to physics"),
    ("5-refund", "Refund a job after a node failure", "Refund 1 job"),
    ("6-weights", "Change what a partition charges", "GRES/gpu=2000"),
    ("7-doctor", "Fix a misconfigured cluster with doctor", "gpu-unbilled"),
]


def test_the_lessons_are_listed(budgettop):
    listed = re.findall(r"(?m)^(\d-\w+) +\d:\d\d +(.*)$", budgettop("replay", status=0).stdout)
    assert listed == [(name, title) for name, title, _ in LESSONS]


def test_a_program_without_its_lessons_says_so(budgettop):
    copy = shutil.copy(PROGRAM, budgettop.folder)
    listed = budgettop("replay", program=copy)
    if "1-raise" in listed.stdout:
        pytest.skip("budgettop is installed on this machine")
    assert listed.returncode == 1 and "the lessons are not installed" in listed.stderr
    assert "cannot read 1-raise" in budgettop("replay", "1-raise", program=copy, status=1).stderr
    (budgettop.folder / "lessons").mkdir()
    assert "there are no lessons in" in budgettop("replay", program=copy, status=1).stderr


def test_the_lessons_are_what_their_scripts_do_today(budgettop):
    """If not, delete them and run tests/tools/make_lessons on the folder."""
    budgettop(budgettop.folder, program=tool("make_lessons"), status=0)
    for name, _, _ in LESSONS:
        fresh = budgettop("captions", f"{name}.jsonl", status=0).stdout
        assert budgettop("captions", name, status=0).stdout == fresh


@pytest.mark.parametrize("name, shown", [(name, shown) for name, _, shown in LESSONS])
def test_a_lesson_plays(budgettop, name, shown):
    cast = budgettop("export", "--cast", "--size", "80x24", name, status=0)
    assert shown in cast.stdout and cast.stderr == ""
    assert "had not been opened" not in cast.stdout


def test_a_lessons_task_is_failed_and_then_done(budgettop, console):
    lesson = console("replay", "3-lower", env={"TZ": "America/Los_Angeles"})
    lesson.wait_for("Lower a budget without killing jobs")
    lesson.type("Z")
    lesson.wait_for("The end", "Your turn: press P")
    lesson.type("P")
    lesson.wait_for("PRACTICE", "Your task", "chem has a budget of $24,000.00")
    lesson.type("/chem\n-11000\n")
    lesson.wait_for("Type chem", "let all its jobs finish")
    lesson.type("chem")
    lesson.wait_for("go on: chem")
    lesson.keys("Enter")
    lesson.wait_for("That went wrong: job 45427 and 3 more were killed")
    lesson.type("0")
    lesson.wait_for("Not yet")
    lesson.type("/chem\n-9800\n")
    lesson.confirm()
    lesson.wait_for("Well done")
    assert not budgettop.journal.exists()


def test_an_anonymised_recording_gets_captions_and_a_task(budgettop, console):
    budgettop.write("anon.jsonl", budgettop("export", "--anonymise", FORMAT_1, status=0).stdout)
    listed = budgettop("captions", "anon.jsonl", status=0).stdout
    assert "Chapter 1" in listed
    edited = listed.replace("Chapter 1", "Top up a group") + (
        "0:00 task: Give account10 a little.\ngoal: account10 gets at least 1\n"
    )
    budgettop.write("captions.txt", "\ufeff" + edited.replace("\n", "\r\n"))
    made = budgettop("export", "--captions", "captions.txt", "anon.jsonl", status=0).stdout
    lesson = console("replay", "--paused", budgettop.write("lesson.jsonl", made))
    lesson.wait_for("Paused")
    lesson.type("]")
    lesson.wait_for("Top up a group")
    lesson.type("P")
    lesson.wait_for("Give account10 a little.", "Not yet: account10 got $0.00")


def test_given_captions_outlive_anonymising_and_reasons_do_not(budgettop):
    made = budgettop(
        "export", "--anonymise", "--captions", "-", "1-raise", stdin="0:00 Raise ml", status=0
    ).stdout
    assert re.findall(r'"caption",{"text":"(.*)"', made) == ["Raise account3"]
    assert "Autumn" not in made


@pytest.mark.parametrize(
    "text, cause",
    [
        ("0:00 task: Go\ngoal: job 7 starts\n", "captions.txt, line 2: job 7 is not in the queue"),
        ("", "captions.txt is empty"),
    ],
)
def test_refused_captions_print_no_recording(budgettop, text, cause):
    budgettop.write("captions.txt", text)
    result = budgettop("export", "--captions", "captions.txt", "1-raise", status=1)
    assert cause in result.stderr and result.stdout == ""


def test_a_real_clusters_recording_becomes_a_lesson_that_leaves_it_alone(
    cluster, budgettop, console
):
    budgettop.configure(BOOKS)
    add_account(cluster, "sorry")
    cluster.set_limits("sorry", "cpu=1000")
    budgettop("sync", "-y", status=0)
    failed = cluster.sbatch("-A sorry -n 4 -t 5", user="ana", script="sleep 2; false")
    wait_for(lambda: "FAILED" in budgettop("jobs", "-A", "sorry").stdout, "the job's record")
    budgettop("freeze", "sorry", "-y", status=0)
    held = cluster.sbatch("-A sorry -t 5", user="ana")
    cluster.wait_for_job(held, "PENDING", "AssocGrpJobsLimit")
    trainer = console("-A", "sorry", "--record", "real.jsonl")
    trainer.wait_for("1 waiting")
    trainer.type("3vvv")
    trainer.wait_for("Ended jobs of sorry", "FAILED")
    trainer.type("q")
    assert trainer.exit_status() == 0

    first_key = re.search(r"# (\S+) +keys: 3", budgettop("captions", "real.jsonl", status=0).stdout)
    task = f"{first_key[1]} task:\ngoal: job {failed} is refunded\ngoal: job {held} starts\n"
    made = budgettop("export", "--captions", "-", "real.jsonl", stdin=task, status=0).stdout
    before = cluster.dump(), budgettop.journal.read_bytes()
    trainee = console("replay", "--paused", budgettop.write("lesson.jsonl", made))
    trainee.wait_for("REPLAY")
    trainee.type("P3vvvB")
    trainee.confirm()
    trainee.wait_for(f"Not yet: job {held} still waits")
    trainee.type("1F")
    trainee.confirm()
    trainee.wait_for("Well done")
    assert (cluster.dump(), budgettop.journal.read_bytes()) == before


@pytest.mark.parametrize("flags, mode", [([], 0o600), (["--anonymise"], 0o644)])
def test_a_copy_with_real_names_is_private(budgettop, flags, mode):
    captions, copy = budgettop.write("text", "0:00 Raise ml"), budgettop.write("copy", "")
    with copy.open("w") as output:
        export = budgettop.start("export", *flags, "--captions", captions, "1-raise", stdout=output)
        assert export.wait() == 0
    assert copy.stat().st_mode & 0o777 == mode and "Raise " in copy.read_text()
