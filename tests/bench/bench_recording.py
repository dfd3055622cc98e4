"""The size of an 8-hour recording of 1,000 associations with 100 busy, and the cost of a seek.

Each is set beside what a file of whole snapshots, one for each poll, would take. Times are of CPU.
"""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import PROGRAM

POLLS = 8 * 3600 // 5
POLICIES = {
    "5 min ticks": (300, 0),
    "1 min ticks": (60, 0),
    "5 min ticks, decay": (300, 7 * 86400),
}


def measure(folder: Path, calc_period: int, half_life: int) -> str:
    path = folder / f"{calc_period}-{half_life}.jsonl"
    command = [PROGRAM.parent / "tests/bench/long_recording", path, calc_period, half_life]
    figures = json.loads(subprocess.check_output(list(map(str, command))))
    size = path.stat().st_size
    with path.open() as lines:
        frame = next(line for line in lines if ',"frame",' in line[:30])
    seeks = figures["seek_ms"]
    return (
        f"{size / 1e6:7.1f} {len(frame) * POLLS / size:13.0f} {figures['open_ms']:8.0f}"
        f" {statistics.median(seeks):10.0f} {max(seeks):10.0f}"
    )


def main() -> None:
    print(f"{'':20}     MB times smaller  open ms  median ms    most ms   (goals: 20 MB, 100 ms)")
    with tempfile.TemporaryDirectory() as folder:
        for name, policy in POLICIES.items():
            print(f"{name:20}{measure(Path(folder), *policy)}", flush=True)


if __name__ == "__main__":
    main()
