"""--login: through a real sshd with the contrib file, and as sshd would start it."""

import re
import shlex
from pathlib import Path

import pytest

from harness import TOP
from harness.ssh import SSH, ssh_server

PRICES = "[money]\ntres = billing\nprice = 0.06\n"
USERS = ("pi_chem", "labadmin")
READING = [
    "show --all --forecast",
    "why",
    "doctor",
    "jobs",
    "statement chem --html",
    "report",
    "log",
    "check",
    "metrics",
    "grant",
    "weights",
    "weights check",
    "quote --brief -A chem -t 10",
    "cloud",
]


def site_flags(budgettop):
    variables = budgettop.environment()
    settings = [f"--setenv={name}={variables[name]}" for name in ("SLURM_CONF", "PATH", "TZ")]
    return [f"--config={budgettop.config}", *settings]


@pytest.fixture
def site(cluster, budgettop):
    budgettop.configure(PRICES)
    cluster.set_limits("chem", "billing=1000000")
    return cluster


@pytest.fixture
def login_as(site, budgettop, keeper):
    """login_as(user) gives ssh's arguments. The site at large accepts any variable."""
    program = budgettop.command(user="pi_chem")[-1]
    contrib = (TOP / "contrib/sshd-budgettop.conf").read_text()
    forced = shlex.join([program, "--login", *site_flags(budgettop)])
    assert contrib.count("ForceCommand budgettop --login\n") == 1
    variables = budgettop.environment()
    sanitizers = [f"{name}={value}" for name, value in variables.items() if "SAN_" in name]
    configuration = f"AcceptEnv *\nSetEnv {' '.join(sanitizers)}\n"
    configuration += contrib.replace("ForceCommand budgettop --login", f"ForceCommand {forced}")
    homes = {user: budgettop.home(user) for user in USERS}
    folder = budgettop.folder / "sshd"
    with ssh_server(keeper, folder, configuration, homes, "budget-viewers") as options:
        yield lambda user: [*options, f"{user}@127.0.0.1"]


@pytest.fixture
def ssh(login_as, budgettop):
    def run(command, user="pi_chem", options=(), **more):
        return budgettop(*options, *login_as(user), command, program=SSH, **more)

    return run


def login(budgettop, request, *flags, env=None, **options):
    env = {"SSH_ORIGINAL_COMMAND": request, **(env or {})}
    return budgettop("--login", *flags, env=env, **options)


def test_the_console_works_and_no_key_writes_or_leaves_it(login_as, site, budgettop, console):
    before = site.dump()
    screen = console("-t", *login_as("labadmin"), program=SSH)
    screen.wait_for("chem", "$1,000.00")
    screen.keys("R", "C-z", "+", "?")
    screen.wait_for("this help")
    screen.keys("Escape", "q")
    assert screen.exit_status() == 0
    assert list(budgettop.home("labadmin").iterdir()) == []
    assert site.dump() == before


def test_a_statement_a_report_and_a_quote_are_what_a_shell_would_get(ssh, budgettop):
    budgettop("grant", "add", "chem", "500", "--name", "nsf", "--yes", status=0)
    statement = ssh("budgettop statement 'chem' --csv", status=0).stdout
    assert "nsf" in statement and "500.00" in statement
    for command in ("report -A chem --csv", 'quote -n 4 -t "1:00:00"'):
        direct = budgettop(*shlex.split(command), user="pi_chem", status=0).stdout
        assert ssh(command, status=0).stdout == direct
    script = "#!/bin/sh\n#SBATCH -n 4 -t 60\n"
    assert ssh("quote --json -", stdin=script, status=0).json()["quotes"][0]["cost"] == "0.24"


def test_a_write_a_file_flag_and_a_second_command_do_nothing(ssh, site, budgettop):
    before = site.dump()
    home = budgettop.home("labadmin")
    for command, name in [
        ("raise chem 100 --yes", "'raise'"),
        ("metrics --output x", "--output"),
        ("; touch x", "';'"),
        ("show; touch x", "';'"),
        ("touch x", "'touch'"),
    ]:
        result = ssh(command, user="labadmin", status=1)
        assert result.stdout == "" and f"does not allow {name}" in result.stderr
    hook = ["-oSetEnv=BASH_ENV=" + str(budgettop.write("hook", "touch x\n"))]
    ssh("show", user="labadmin", options=hook, status=0)
    assert list(home.iterdir()) == [] and not budgettop.journal.exists()
    assert site.dump() == before


def test_the_clients_variables_and_the_users_files_are_ignored(site, budgettop):
    own = budgettop.write("home-root/.config/budgettop/budgettop.conf", "[nonsense\n")
    assert str(own) in budgettop("show", status=1).stderr
    chosen = {"SLURM_CONF": own, "BUDGETTOP_CONFIG": own, "SBATCH_TIMELIMIT": "nonsense"}
    quote = login(budgettop, "quote --brief -t 60", *site_flags(budgettop), env=chosen, status=0)
    assert quote.stdout == "At most $0.06.\n"


def test_no_command_writes_a_file_or_runs_a_program(site, budgettop):
    budgettop("grant", "add", "chem", "500", "--name", "nsf", "--yes", status=0)
    index = Path(f"{budgettop.journal}.index")
    index.unlink()
    trace = budgettop.folder / "trace"
    tracing = ["-f", "--seccomp-bpf", "-o", trace, "-e", "trace=%file"]
    command = [*tracing, *budgettop.command("--login", *site_flags(budgettop))]
    harmless = r"(new)?f?stat\w*|lstat|f?access\w*|readlink\w*|getcwd|open(at)?\(.*O_RDONLY"
    for request in READING:
        # LeakSanitizer cannot run under strace.
        env = {"SSH_ORIGINAL_COMMAND": request, "ASAN_OPTIONS": "detect_leaks=0"}
        result = budgettop(*command, program="/usr/bin/strace", env=env)
        assert result.stdout, (request, result.stderr)
        first, *calls = re.findall(r"^\d+ +(\w+\(.*)", trace.read_text(), re.M)
        assert first.startswith("execve") and any(str(budgettop.config) in call for call in calls)
        assert [
            call for call in calls if not re.match(harmless, call) and '"/dev/null"' not in call
        ] == []
        assert [call for call in calls if str(budgettop.home()) in call] == []
    budgettop("show", status=0)
    assert index.exists()


def test_the_administrators_flags_hold(budgettop):
    flags = ["--demo", "--theme", "default", "-A", "chem"]
    assert login(budgettop, "show -no holder", *flags, status=0).stdout.split() == ["chem"]
    assert "the administrator has set" in login(budgettop, "show -A bio", *flags, status=1).stderr
    assert "NAME=VALUE" in login(budgettop, "", "--demo", "--setenv", "TZ", status=2).stderr
    assert "--record" in login(budgettop, "", "--demo", "--record", "x", status=2).stderr


def test_a_file_cannot_stand_in_for_a_lesson(budgettop, console):
    budgettop.write("1-raise", "not a recording\n")
    screen = console("--login", env={"SSH_ORIGINAL_COMMAND": "replay 1-raise --paused"})
    screen.wait_for("Raise a budget")


def test_the_older_forced_command_says_that_it_ignores_the_request(budgettop):
    def forced(request):
        env = {"SSH_ORIGINAL_COMMAND": request}
        return budgettop("--readonly", "--demo", env=env, status=0)

    result = forced("budgettop report -A chem --csv")
    assert result.stdout.startswith("HOLDER") and "was not run" in result.stderr
    for request in (None, "budgettop", "budgettop --readonly --demo"):
        assert forced(request).stderr == ""


def test_the_help_lists_only_what_is_allowed(budgettop):
    whole = budgettop("--help", status=0).stdout + budgettop("metrics", "--help", status=0).stdout
    shown = "".join(
        login(budgettop, each, status=0).stdout for each in ("--help", "metrics --help")
    )
    for allowed in ("  statement ", "  quote ", "--forecast", "--clusters", "--theme"):
        assert allowed in shown
    for refused in ("  raise ", "  grant add ", "--config", "--output", "--yes", "+ raises"):
        assert refused in whole and refused not in shown
