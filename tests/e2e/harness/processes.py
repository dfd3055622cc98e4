"""What /proc says of a process."""

import contextlib
import re
from pathlib import Path

from cluster.keeper import descendants


def state(pid):
    """The letter that ps would show, or None once the process is gone."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]


def is_alive(pid):
    return state(pid) not in (None, "Z")


def peak_mb(pid):
    """The sum of the peak resident sizes of a process and its descendants."""
    kilobytes = 0
    for member in [pid, *descendants(pid)]:
        with contextlib.suppress(OSError):
            status = Path(f"/proc/{member}/status").read_text()
            kilobytes += sum(map(int, re.findall(r"VmHWM:\s*(\d+)", status)))
    return kilobytes / 1024
