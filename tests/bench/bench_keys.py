"""The console's costliest keys with 60,000 rows, beside one frame at 60 Hz. It needs no cluster."""

import subprocess

from harness import tool

FRAME_MS = 16


def main():
    program = tool("console_keys").parent.parent / "bench" / "console_keys"
    print(f"From a key to a drawn screen, 60,000 rows (goal: under {FRAME_MS} ms)")
    for line in subprocess.check_output([program], text=True).splitlines():
        what, ms = line.split("\t")
        print(f"  {what:34} {float(ms):7.2f} ms  {float(ms) / FRAME_MS:.2f} frames")


if __name__ == "__main__":
    main()
