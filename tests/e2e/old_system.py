"""What only the build of scripts/test-old-system shows. That script names this file to pytest."""

from pathlib import Path

from harness.price_lists import PriceLists


def test_the_demo_runs_on_the_old_libraries(console):
    screen = console("--demo")
    screen.wait_for("DEMO", "engineering")
    mapped = Path(f"/proc/{screen.pid}/maps").read_text()
    assert "libc-2.28.so" in mapped and "libncursesw.so.6.1" in mapped
    screen.keys("q")
    assert screen.exit_status() == 0


def test_signing_for_aws_is_refused_by_name(budgettop):
    with PriceLists() as lists:
        lists.aim(budgettop)
        refused = budgettop("price", "aws", "m5.large", "--region", "us-east-1", status=1)
        assert "AWS needs libcurl 7.75 or later, and this is 7.61.1" in refused.stderr
        assert lists.requests == []
