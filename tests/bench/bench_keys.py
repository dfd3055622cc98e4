"""The console's costliest keys with 60,000 rows, beside one frame at 60 Hz. It needs no cluster."""

import subprocess

from bench_scale import SCREENS
from harness import tool

FRAME_MS = 16


def main():
    program = tool("console_keys").parent.parent / "bench" / "console_keys"
    for columns, rows in SCREENS:
        print(f"From a key to a screen of {columns}x{rows}, 60,000 rows (goal: {FRAME_MS} ms)")
        output = subprocess.check_output([program, str(columns), str(rows)], text=True)
        for line in output.splitlines():
            what, ms = line.split("\t")
            print(f"  {what:34} {float(ms):7.2f} ms  {float(ms) / FRAME_MS:.2f} frames")


if __name__ == "__main__":
    main()
