#!/usr/bin/env python3
"""Print the share of src/'s lines that ran, by folder. `make coverage` runs it in its build."""

import collections
import json
import subprocess
import sys
from pathlib import Path


def lines_by_folder(objects: Path) -> dict[str, list[bool]]:
    folders: dict[str, list[bool]] = collections.defaultdict(list)
    for notes in sorted(objects.rglob("*.gcno")):
        counts = notes.with_suffix(".gcda")
        if counts.exists() and counts.stat().st_size == 0:
            counts.unlink()
        report = subprocess.run(["gcov", "-jt", notes], capture_output=True, check=True).stdout
        for file in json.loads(report)["files"]:
            if file["file"].endswith(".c"):
                folder = notes.relative_to(objects).parts[0].replace(".gcno", ".c")
                folders[folder] += [line["count"] > 0 for line in file["lines"]]
    return folders


def main() -> None:
    folders = lines_by_folder(Path(sys.argv[1]))
    folders["all"] = [ran for lines in folders.values() for ran in lines]
    for folder, lines in folders.items():
        print(f"{folder:10} {sum(lines):6} of {len(lines):6} {sum(lines) / len(lines):7.1%}")


if __name__ == "__main__":
    main()
