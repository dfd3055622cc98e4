"""`quote --brief`, and contrib/cli_filter.lua under the real sbatch, salloc and srun."""

import re
import shlex
from pathlib import Path

import pytest

from cluster import machine
from harness import TOP

SLURM_CONF_LINES = """
    AccountingStorageEnforce=associations,limits,qos,safe
    CliFilterPlugins=lua
"""
FILTER = (TOP / "contrib/cli_filter.lua").read_text()
# A billing-minute costs a cent, and chem has $100.
PRICES = "[money]\ntres = billing\nprice = 0.6\n"


def install_filter(cluster, timeout_seconds):
    text, count = re.subn(r"(?<=TIMEOUT_SECONDS = )\d+", str(timeout_seconds), FILTER)
    assert count == 1
    Path(cluster.slurm_conf).with_name("cli_filter.lua").write_text(text)


@pytest.fixture
def submit(cluster, budgettop):
    """submit("sbatch ...") runs as ana, with the program or a shell script `stand_in` on PATH."""
    budgettop.configure(PRICES)
    cluster.set_limits("chem", "billing=10000")
    install_filter(cluster, 100)

    def run(command, stand_in=None, env=None, **options):
        real = f'exec {budgettop.command(user="ana")[-1]} "$@"'
        program = budgettop.write("bin/budgettop", f"#!/bin/sh\n{stand_in or real}\n")
        program.chmod(0o755)
        env = {"PATH": f"{program.parent}:{machine.PATH}", **(env or {})}
        words = shlex.split(command)
        return budgettop(*words, program="/usr/bin/env", user="ana", env=env, status=0, **options)

    yield run
    cluster.cancel_jobs()


def lines(result):
    return re.findall(r"^budgettop: (.*)", result.stderr, re.M)


@pytest.mark.releases
def test_sbatch_shows_the_line_and_its_warning_comes_true(submit, cluster):
    script = "#!/bin/sh\n#SBATCH -n 4 -t 60 -o /dev/null\nsleep 600\n"
    held = submit("sbatch --parsable -t 2501", stdin=script)
    assert held.stderr == (
        "budgettop: At most $100.04, of $100.00 left in chem. "
        "Warning: it will be held; the billing budget of chem lasts for -t 1-17:40:00.\n"
    )
    cluster.wait_for_job(str(int(held.stdout)), "PENDING", "AssocGrpBillingMinutes")
    fits = submit("sbatch --parsable", stdin=script)
    assert fits.stderr == "budgettop: At most $2.40, of $100.00 left in chem.\n"
    cluster.wait_for_job(str(int(fits.stdout)), "RUNNING")


@pytest.mark.releases
@pytest.mark.parametrize(
    "options",
    [
        "-N 2",
        "-N 2 --ntasks-per-node 3 -c 2 -a 1-5 -m cyclic",
        "--exclusive -A paid",
        "--exclusive=user -q grant --time-min 5 -p compute,thin",
        "-p thin --mem 0",
        "-p thin --mem-per-cpu 10G -n 2 --hint nomultithread -s",
        "-p gpu --gres gpu:2 -w 'gpu[1]'",
        "-p gpu -G 1 --cpus-per-gpu 8 --mem-per-gpu 2G",
        "-O -n 4",
    ],
)
def test_the_filter_passes_on_the_options_as_they_were_typed(submit, budgettop, options):
    script = f"#!/bin/sh\n#SBATCH -t 1-12 -H -o /dev/null {options}\n"
    direct = budgettop("quote", "--brief", "-", stdin=script, user="ana", status=0)
    assert lines(submit("sbatch", stdin=script)) == direct.stdout.splitlines()


@pytest.mark.releases
def test_one_line_for_an_allocation_and_none_for_its_steps(submit):
    # srun ignores this variable, and so must the quote.
    alone = submit("srun -t 10 cat", stdin="input\n", env={"SBATCH_ARRAY_INX": "1-9"})
    assert alone.stdout == "input\n"
    steps = submit("salloc -t 10 sh -c 'srun echo one; srun echo two'")
    assert steps.stdout == "one\ntwo\n"
    for result in (alone, steps):
        assert [line.partition(",")[0] for line in lines(result)] == ["At most $0.10"]
    assert lines(submit("sbatch --quiet -H --wrap true")) == []
    parts = lines(submit("sbatch --test-only -t 10 -n 1 : -n 2 : -n 3 --wrap true"))
    assert parts[0].startswith("At most $0.10,")
    assert parts[1:] == ["That is for the first component of the job alone."]


@pytest.mark.releases
@pytest.mark.parametrize(
    "stand_in",
    [
        "echo half an answer; echo broken >&2; exit 1",
        "kill -SEGV $$",
        "printf 'two\\nlines\\n'",
        # Its child escapes the time-out, and lasts until the test's folder is removed.
        """trap '' TERM; setsid sh -c "while [ -e $0 ]; do sleep 1; done" & wait""",
    ],
    ids=["failing", "crashing", "babbling", "hung"],
)
def test_a_job_is_submitted_in_silence_whatever_the_program_does(submit, cluster, stand_in):
    install_filter(cluster, 1)
    result = submit("sbatch --parsable -H --wrap true", stand_in=stand_in)
    assert result.stderr == "" and cluster.job(result.stdout.strip()).state == "PENDING"


@pytest.mark.releases
def test_a_job_is_submitted_in_silence_without_the_program(submit, cluster):
    sbatch = cluster.run("sh", "-c", "command -v sbatch").stdout.strip()
    for tools in ([], ["timeout", "sh", "id"]):
        folder = submit("mktemp -d -p .").stdout.strip()
        for tool in tools:
            submit(f"ln -s /usr/bin/{tool} {folder}")
        result = submit(f"PATH={folder} {sbatch} --parsable -H --wrap true")
        assert result.stderr == "" and cluster.job(result.stdout.strip()).state == "PENDING"


@pytest.mark.releases
def test_the_users_text_stays_text(submit, budgettop):
    text = "a'; touch x; '$(touch x)`touch x`\"%s #\\"
    command = ["sbatch", "-H", "-t", "10", "--wrap", "true", "-J", '"nodes": \udcff']
    assert submit(shlex.join(command)).stderr.startswith("budgettop: At most $0.10, ")
    refused = shlex.join([*command, "-A", text])
    submit(shlex.join(["sh", "-c", f"! {refused}"]), stand_in="cat >seen")
    seen = (budgettop.folder / "seen").read_text()
    assert f"--account={text}" in shlex.split(seen)
    assert not (budgettop.folder / "x").exists()


def test_the_filter_knows_every_option_of_sbatch_that_quote_does(budgettop):
    usage = budgettop("quote", "--help", status=0).stdout
    options = re.findall(r"--([\w-]+)(?= )", usage[usage.index("-N, ") : usage.index("--alloc")])
    assert len(options) > 20 and set(options) <= set(FILTER.split())


def test_the_brief_line_without_a_price_a_time_limit_or_a_way_to_start(cluster, budgettop):
    def brief(options, status=0):
        words = ["quote", "--brief", "-u", "ben", *options.split()]
        return budgettop(*words, status=status).stdout.strip()

    budgettop.configure("[money]\ntres = cpu\n")
    cluster.set_limits("bio", "cpu=600")
    assert brief("-n 2 -t 60") == "At most 2.0 h of cpu, of 10.0 h left in bio."
    assert brief("-n 2 -t 60 -a 1-8") == (
        "At most 16.0 h of cpu for 8 jobs, of 10.0 h left in bio. "
        "Warning: all but 5 will be held; the cpu budget of bio lasts for -t 37:00."
    )
    assert brief("-n 2") == (
        "With no time limit, 2.0 h of cpu an hour, of 10.0 h left in bio. "
        "Warning: it will be held; the cpu budget of bio lasts for -t 5:00:00."
    )
    assert "Warning: it will not start: " in brief("-t 60 -A chem")
    cluster.sacctmgr("modify account bio set GrpJobs=0")
    assert brief("-t 60").endswith("Warning: it will be held; bio is frozen.")
    assert brief("--json", status=2) == ""
