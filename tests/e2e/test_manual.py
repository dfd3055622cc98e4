"""The manual, --help and completion name all that the program declares, and nothing else."""

import re
import subprocess
import textwrap

import pytest

from harness import PROGRAM, TOP, tool


def declared(kind):
    table = subprocess.run(tool("declared"), capture_output=True, text=True, check=True).stdout
    rows = [line.split("\t") for line in table.splitlines()]
    return [tuple(row[1:]) for row in rows if row[0] == kind]


COMMANDS = [name for (name,) in declared("command")]
SHARED_SECTIONS = ("Every command", "Listings", "Choosing accounts and users", "Changes")
GUIDES = [TOP / "README.md", *sorted((TOP / "doc").glob("*.md"))]
MANUAL_PAGES = sorted(page.name for page in (TOP / "doc").glob("*.[1-8]"))
MAX_GUIDE_WORDS = 20_600


def rendered(page, columns=200):
    command = ["man", "--warnings", "-E", "ascii", "-l", TOP / "doc" / page]
    env = {"PATH": "/usr/bin:/bin", "MANWIDTH": str(columns)}
    result = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    return result.stdout


def flags_listed(text):
    return set(re.findall(r"^ +((?:-\w, )?--[\w-]+)", text, re.M))


@pytest.fixture(scope="module")
def manual():
    """Each heading of budgettop(1), less its operands, with the text under it."""
    parts = re.split(r"^(?: {3})?(\S.*)\n", rendered("budgettop.1"), flags=re.M)
    headings = [re.sub(r"(?<=[a-z]) (\[?[A-Z]|aws).*", "", heading) for heading in parts[1::2]]
    return dict(zip(headings, parts[2::2]))


@pytest.mark.parametrize("page", MANUAL_PAGES)
def test_a_manual_page_fits_a_terminal_without_warnings(page):
    assert [line for line in rendered(page, 80).splitlines() if len(line) > 80] == []


def test_the_guides_stay_short():
    assert sum(len(page.read_text().split()) for page in GUIDES) <= MAX_GUIDE_WORDS


def test_help_names_every_command(budgettop):
    assert len(COMMANDS) > 20
    overview = budgettop("--help", status=0).stdout
    assert [name for name in COMMANDS if not re.search(rf"^  {name}\b", overview, re.M)] == []


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_manual_has_exactly_the_flags_of_a_command(budgettop, manual, command):
    taken = flags_listed(budgettop(*command.split(), "--help", status=0).stdout)
    own = flags_listed(manual[command] if command else manual["THE CONSOLE"] + manual["show"])
    shared = flags_listed("".join(manual[section] for section in SHARED_SECTIONS))
    # quote has sbatch's -n.
    assert taken - own - shared <= {"--noheader"}
    assert own <= taken


def test_the_manual_has_every_key_of_the_console(manual):
    bound = set(declared("action"))
    listed = re.findall(r"^ {7}(\S.*?)  +.* \[([\w-]+)\]$", manual["Keys"], re.M)
    assert len(bound) > 40
    assert {(action, keys) for keys, action in listed} == bound


def test_the_manual_has_every_variable(manual):
    """A variable that the program reads is a whole string in it."""
    strings = {
        text.decode() for text in re.findall(rb"(?<=\0)[A-Z_]{4,}(?=\0)", PROGRAM.read_bytes())
    }
    listed = set(re.findall(r"\b[A-Z_]{3,}[A-Z]\b", manual["ENVIRONMENT"]))
    ours = re.compile(r"(AWS|XDG|SUDO)_[A-Z_]+|BUDGETTOP_(CONFIG|DEMO)|SLURM_(CONF|JWT).*")
    assert set(filter(ours.fullmatch, strings)) <= listed
    assert [name for name in listed if f"{name}\0".encode() not in PROGRAM.read_bytes()] == []


def test_every_key_of_the_configuration_is_documented():
    keys = {key for (key,) in declared("setting")}
    terms = re.findall(r"^ {7}(\w+(?:, \w+)?)(?: {1,6}\S.*)?$", rendered("budgettop.conf.5"), re.M)
    assert len(keys) > 15
    assert keys - set(", ".join(terms).split(", ")) == set()


def test_the_example_configuration_loads_with_its_comments_taken_out(budgettop):
    example = (TOP / "contrib/budgettop.conf").read_text()
    budgettop.configure(re.sub(r"(?m)^#(\w+ =)", r"\1", example))
    quote = budgettop("quote", "--weights", "CPU=1", "--alloc", "cpu=1", "--json", status=0)
    assert quote.json()["quotes"][0]["billing"] == 1


def test_links_between_pages_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}

    broken = []
    for page in GUIDES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    assert [page.name for page in GUIDES[1:] if page.name not in GUIDES[0].read_text()] == []


def test_the_manual_pages_and_sections_that_are_named_exist():
    pages = {name: rendered(name) for name in MANUAL_PAGES}
    guides = " ".join(" ".join(page.read_text().split()) for page in GUIDES)
    text = " ".join([guides, *pages.values()])
    named = {".".join(found) for found in re.findall(r"\b(budgettop[\w.-]*)\((\d)\)", text)}
    assert named == set(MANUAL_PAGES)

    sections = re.findall(r"([A-Z]{3,}(?: [A-Z-]{2,})*) in (budgettop[\w.-]*)\((\d)\)", text)
    assert len(sections) > 10
    for heading, name, number in sections:
        assert heading in pages[f"{name}.{number}"].splitlines()


def test_the_demo_prints_what_the_guides_show(budgettop):
    text = "".join(page.read_text() for page in GUIDES)
    examples = re.findall(r"(?m)^    \$ budgettop (--demo .*)\n((?:    .*\n)+)", text)
    assert len(examples) >= 4
    still = {"BUDGETTOP_DEMO": "seed=7,time=1798200000,speed=0", "TZ": "UTC"}
    for command, shown in examples:
        printed = budgettop(*command.split(), env=still, status=0).stdout
        assert printed.startswith(textwrap.dedent(shown).removesuffix("...\n"))


def test_the_pages_that_the_source_names_exist():
    files = [path for folder in ("src", "contrib") for path in (TOP / folder).rglob("*.*")]
    text = " ".join(path.read_text(errors="replace") for path in files if path.suffix != ".o")
    named = set(re.findall(r"\bdoc/[\w.-]+\.(?:md|\d)\b", text))
    assert named and [name for name in named if not (TOP / name).exists()] == []


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("r", ["raise", "recharge", "refund", "replay", "report", "rollover"]),
        ("weights ", ["check", "design", "set"]),
        ("weights design --per", ["--per-core", "--per-node"]),
        ("--demo raise ch", ["chem"]),
        ("--demo lower chem/to", ["chem/tomas"]),
        ("--source r", ["rest"]),
    ],
)
def test_completion(budgettop, typed, offered):
    script = """
        . "$1"; shift
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _budgettop "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\n' "${COMPREPLY[@]}"
    """
    words = [TOP / "contrib/completion/budgettop.bash", PROGRAM, *typed.split(" ")]
    result = budgettop("-c", script, "bash", *words, program="/bin/bash", status=0)
    assert sorted(result.stdout.split()) == offered
