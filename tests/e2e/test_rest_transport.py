"""What can come between budgettop and slurmrestd: proxies, TLS, sockets, and where tokens go."""

import itertools
import json
import re
import subprocess
import threading

import pytest

from harness import descendants, wait_for
from harness.processes import peak_mb
from harness.relay import NEWEST_API, Relay, Reply, aim

pytestmark = pytest.mark.releases

PAGE = b"<html><body><h1>502 Bad Gateway</h1></body></html>"


@pytest.fixture
def relay(cluster, budgettop):
    with Relay(cluster.rest_url) as relay:
        aim(budgettop, cluster, relay.url, "[slurm]\npoll = 1")
        yield relay


def for_holders(respond):
    """An answer that replaces the reply in which accounts come, whichever that is."""

    def answer(request):
        if request.resource == ("shares" if request.version >= 40 else "associations"):
            return respond(request)

    return answer


def half(request):
    body = request.forward().body
    return body[: len(body) // 2]


def endless(start, piece):
    return Reply(200, itertools.chain([start], itertools.repeat(piece * (65536 // len(piece)))))


@pytest.mark.parametrize(
    "respond, cause",
    [
        (lambda request: Reply(200, half(request), {"Content-Length": 10**7}), "cut short"),
        (lambda request: Reply(200, [half(request)]), "cut short"),
        (lambda request: Relay.HANG_UP, "cut short"),
        (lambda request: Reply(502, PAGE), "HTTP 502, an HTML page"),
        (lambda request: Reply(200, PAGE), "an HTML or XML page, not JSON"),
        (lambda request: Reply(200, b""), "it is empty"),
        (lambda request: Reply(200, b'{"errors": []}'), "it has no"),
        (lambda request: Reply(200, b'{"shares": {"shares": [1]}, "associations": [1]}'), "lacks"),
        (lambda request: endless(b'{"a": "', b"x"), "larger than 16 MiB"),
        (lambda request: endless(b"", b"["), "nested more than 64 deep"),
        (lambda request: endless(b'{"a": [', b"0,"), "more than 1,000,000 values"),
    ],
)
def test_a_broken_reply_is_refused_with_its_cause(budgettop, relay, respond, cause):
    relay.answer = for_holders(respond)
    result = budgettop("show", status=1, timeout=60, memory_mb=250)
    assert cause in result.stderr and result.stdout == ""


def test_a_reply_that_never_ends_meets_the_time_out(cluster, budgettop, relay):
    aim(budgettop, cluster, relay.url, "[slurm]\ntimeout = 2")
    relay.answer = for_holders(lambda request: endless(b"{", b" "))
    result = budgettop("show", status=1, timeout=30, memory_mb=200)
    assert re.search("timed out|larger than the limit", result.stderr)


def test_a_read_that_is_dropped_once_is_asked_again(budgettop, relay):
    replies = [Relay.HANG_UP]
    relay.answer = for_holders(lambda request: replies.pop() if replies else None)
    assert "pcdefault" in budgettop("show", "--all", status=0).stdout
    assert not replies


def test_the_console_outlives_broken_replies(relay, console):
    screen = console(size=(160, 30))
    screen.wait_for("pcdefault")
    relay.answer = for_holders(lambda request: Reply(502, PAGE))
    screen.wait_for("an HTML page", "pcdefault")
    relay.answer = for_holders(lambda request: Reply(200, [half(request)]))
    screen.wait_for("cut short", "pcdefault")
    relay.answer = lambda request: None
    screen.wait_until_gone("cut short")


def test_a_reply_that_takes_too_long_is_a_cost_and_not_an_outage(relay, console):
    relay.answer = for_holders(lambda request: Reply(504, PAGE))
    screen = console(size=(240, 30))
    screen.wait_for("HTTP 504")
    screen.keys("r")
    screen.wait_for("No answer from the cluster in time", "r refreshes")
    relay.answer = lambda request: None
    screen.keys("r")
    screen.wait_for("pcdefault")
    screen.wait_until_gone("r refreshes")


def test_a_server_that_is_not_slurmrestd_is_named(budgettop, relay):
    relay.answer = lambda request: Reply(404, PAGE)
    assert "offers no version" in budgettop("show", status=1).stderr


@pytest.mark.parametrize(
    "url", ["localhost:6820", "file:///etc/hosts", "http://me:secret@localhost"]
)
def test_a_bad_url_is_refused(budgettop, url):
    result = budgettop("show", "--url", url, status=2)
    assert "URL" in result.stderr and "secret" not in result.stderr


def test_odd_numbers_in_shares(cluster, budgettop, relay):
    if NEWEST_API[cluster.release] < 40:
        pytest.skip("slurmrestd has no shares before Slurm 23.11")

    def tamper(request):
        document = request.forward().json()
        rows = {row["name"]: row for row in document["shares"]["shares"]}
        rows["bio"]["fairshare"] = {"factor": "@inf@", "level": "@Infinity@"}
        rows["bio"]["tres"]["usage"][0]["value"] = 60 * (2**53 + 1)
        rows["bio"]["tres"]["group_minutes"][0]["value"] = 77
        rows["paid"]["tres"]["usage"][0]["value"] = None
        return Reply(200, re.sub('"@|@"', "", json.dumps(document)).encode())

    relay.answer = for_holders(tamper)
    budgets = {
        row["holder"]: row for row in budgettop("show", "--json", status=0).json()["budgets"]
    }
    assert (budgets["bio"]["limit_minutes"], int(budgets["bio"]["used_minutes"])) == (
        77,
        2**53 + 1,
    )
    assert budgets["paid"]["used_minutes"] is None


def test_a_large_reply_is_never_held_whole(cluster, budgettop, relay):
    if NEWEST_API[cluster.release] < 40:
        pytest.skip("slurmrestd has no shares before Slurm 23.11")

    def swell(request):
        """To the 12,000 rows and 84 MB of a large cluster."""
        rows = request.forward().json()["shares"]["shares"]
        (bio,) = (json.dumps(row) for row in rows if row["name"] == "bio")
        more = (bio.replace('"bio"', f'"p{i}"').ljust(7000) + "," for i in range(12000))
        pieces = itertools.chain(['{"shares": {"shares": ['], more, [json.dumps(rows)[1:], "}}"])
        return Reply(200, (piece.encode() for piece in pieces))

    aim(budgettop, cluster, relay.url, "[slurm]\ntimeout = 110")
    # The sanitizers have a large share of their own, so only the growth is capped.
    weighed = threading.Event()
    relay.answer = for_holders(lambda request: weighed.wait(120) and None)
    small = budgettop.start("show", "-Pn")
    wait_for(lambda: "shares" in [request.resource for request in relay.requests], "the request")
    waiting_mb = peak_mb(small.pid)
    weighed.set()
    row_count = len(small.communicate(timeout=120)[0].splitlines())

    relay.answer = for_holders(swell)
    large = budgettop("show", "-Pn", status=0, memory_mb=waiting_mb + 64)
    assert len(large.stdout.splitlines()) == row_count + 12000


def test_limits_are_shown_where_a_proxy_keeps_back_the_shares(cluster, budgettop, relay):
    if NEWEST_API[cluster.release] < 40:
        pytest.skip("slurmrestd has no shares before Slurm 23.11")
    relay.answer = lambda request: Reply(404, PAGE) if request.resource == "shares" else None
    (bio,) = budgettop("show", "-A", "bio", "--json", status=0).json()["budgets"]
    assert (bio["limit_minutes"], bio["used_minutes"]) == (100000, None)
    table = budgettop("show", status=0)
    assert "/shares" in table.stdout + table.stderr


def test_an_unchanged_job_list_is_not_an_empty_one(cluster, relay, console):
    if NEWEST_API[cluster.release] < 40:
        pytest.skip("jobs have no last_update before Slurm 23.11")
    unchanged = []

    def note(request):
        reply = request.forward()
        if "update_time" in request.path and not reply.json()["jobs"]:
            unchanged.append(request)
        return reply

    relay.answer = note
    cluster.wait_for_job(cluster.sbatch("-A pcdefault -t 60 -J marathon"), "RUNNING")
    screen = console(size=(160, 30))
    screen.wait_for("pcdefault")
    screen.keys("3")
    screen.wait_for("marathon")
    unchanged.clear()
    wait_for(lambda: len(unchanged) >= 2, "slurmrestd to say twice that nothing has changed")
    assert "marathon" in screen.screen()
    cluster.cancel_jobs()
    screen.wait_until_gone("marathon")


def test_the_token_does_not_follow_a_redirect(cluster, budgettop, relay):
    with Relay(cluster.rest_url) as elsewhere:
        relay.answer = lambda request: Reply(307, b"", {"Location": elsewhere.url + request.path})
        assert "does not follow the redirect" in budgettop("show", status=1).stderr
        assert elsewhere.requests == []


def test_no_proxy_is_used_for_this_host(cluster, budgettop, relay):
    with Relay(cluster.rest_url) as proxy:
        budgettop("show", status=0, env={"http_proxy": proxy.url, "all_proxy": proxy.url})
        assert proxy.requests == []


def test_plain_http_to_another_host_is_warned_of_once(cluster, budgettop, relay):
    """The relay acts as the proxy, so that the other host need not exist."""

    def as_proxy(request):
        request.path = request.path.removeprefix("http://slurm.invalid")

    assert "unencrypted" not in budgettop("show", status=0).stderr
    relay.answer = as_proxy
    result = budgettop(
        "show", "--url", "http://slurm.invalid", env={"http_proxy": relay.url}, status=0
    )
    assert result.stderr.count("unencrypted") == 1


def make_certificate(folder, name, address):
    path = folder / f"{name}.pem"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        + ["-nodes", "-days", "2", "-subj", f"/CN={name}", "-addext", f"subjectAltName={address}"]
        + ["-keyout", folder / "key", "-out", path],
        check=True,
        capture_output=True,
    )
    path.write_text(path.read_text() + (folder / "key").read_text())
    return path


@pytest.mark.parametrize("address, is_ours", [("IP:127.0.0.1", True), ("DNS:other.invalid", False)])
def test_https_is_verified(cluster, budgettop, address, is_ours):
    certificate = make_certificate(budgettop.folder, "site", address)
    with Relay(cluster.rest_url, certificate=certificate) as relay:
        aim(budgettop, cluster, relay.url)
        assert "set ca_file" in budgettop("show", status=1).stderr
        assert relay.requests == []
        aim(budgettop, cluster, relay.url, f"ca_file = {certificate}")
        budgettop("show", status=0 if is_ours else 1)
        assert bool(relay.requests) == is_ours


def test_a_unix_socket(cluster, budgettop):
    with Relay(cluster.rest_url, socket_path=budgettop.folder / "rest.socket") as relay:
        aim(budgettop, cluster, relay.url)
        assert "pcdefault" in budgettop("show", status=0).stdout


@pytest.mark.parametrize("form", ["{}", "SLURM_JWT={}\n", "\ufeffexport SLURM_JWT='{}'\r\n\r\n"])
def test_a_token_file_as_people_save_it(cluster, budgettop, form):
    path = budgettop.write("token", form.format(cluster.token()))
    aim(budgettop, cluster, cluster.rest_url, f"token_file = {path}")
    budgettop("show", env={"SLURM_JWT": None}, status=0)


def test_a_refused_token_is_renewed(cluster, budgettop):
    command = f"token_command = SLURM_CONF={cluster.slurm_conf} scontrol token"
    aim(budgettop, cluster, cluster.rest_url, command)
    forged = cluster.token().rpartition(".")[0] + "." + "A" * 43
    budgettop("show", env={"SLURM_JWT": forged}, status=0)


@pytest.mark.parametrize(
    "command, cause",
    [
        ("echo hunter2 && echo hunter2 >&2 && false", "failed with status 1"),
        ("echo hunter2 hunter2", "should be one word"),
        ("true", "gives no token"),
        ("yes hunter2", "printed more than"),
        ("sleep 600", "did not end within"),
    ],
)
def test_a_token_command_that_fails(cluster, budgettop, command, cause):
    aim(budgettop, cluster, cluster.rest_url, f"token_command = {command}\n[slurm]\ntimeout = 4")
    result = budgettop("show", env={"SLURM_JWT": None}, status=1, timeout=30)
    assert cause in result.stderr and "hunter2" not in result.stderr


@pytest.mark.parametrize("form", ["no {}", "x" * 170 + "{}", '{{"errors": [{{"error": "{}"}}]}}'])
def test_a_token_that_the_server_echoes_is_not_shown(budgettop, relay, form):
    token = budgettop.env["SLURM_JWT"]
    relay.answer = lambda request: Reply(403, form.format(token).encode())
    message = budgettop("show", status=1).stderr
    assert "********" in message and token[:16] not in message


def test_the_token_is_in_no_argument_and_no_file(cluster, budgettop, relay, console):
    secret = budgettop.env["SLURM_JWT"].rpartition(".")[2].encode()
    budgettop("raise", "bio", "60min", "--yes")
    screen = console("--record", "session.jsonl")
    screen.wait_for("pcdefault")
    family = ",".join(map(str, [screen.pid, *descendants(screen.pid)]))
    arguments = subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", family])
    assert b"session.jsonl" in arguments and secret not in arguments
    screen.keys("q")
    assert screen.exit_status() == 0
    files = [path for path in budgettop.folder.rglob("*") if path.is_file()]
    assert b"pcdefault" in (budgettop.folder / "session.jsonl").read_bytes()
    assert not [path for path in files if secret in path.read_bytes()]
    assert not [request for request in relay.requests if secret.decode() in request.path]
