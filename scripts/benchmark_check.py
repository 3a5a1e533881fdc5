#!/usr/bin/env python3
"""Compares the time of `akslint check` in two builds, on the given folders and on generated input.

The two take turns, so that whatever else slows the machine slows them alike.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from monorepo import generate

MIN_TURNS = 5
MIN_SECONDS = 2
NOT_TRIED = "its remedies were not tried"


def check(akslint: Path, folder: Path, output: str) -> tuple[float, str]:
    """The wall time in seconds, and the report."""
    start = time.perf_counter()
    command = [str(akslint), "check", "--format", output]
    run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if run.returncode not in (0, 1):
        sys.exit(f"{akslint} failed in {folder}: {run.stderr.decode()}")
    return seconds, run.stdout.decode()


def medians(builds: list[Path], folder: Path, output: str) -> list[float]:
    """The median time of each build, in milliseconds."""
    turns: list[list[float]] = []
    while len(turns) < MIN_TURNS or sum(map(sum, turns)) < MIN_SECONDS:
        turns.append([check(build, folder, output)[0] for build in builds])
    return [median(times) * 1000 for times in zip(*turns, strict=True)]


def compare(builds: list[Path], folder: Path) -> None:
    old, new = medians(builds, folder, "human")
    # JSON lists the notes too, and so their remedies are tried.
    old_json, new_json = medians(builds, folder, "json")
    _, report = check(builds[1], folder, "human")
    counts = report.splitlines()[-1].rpartition(": ")[2]
    print(
        f"{folder.name:45.45} {old:7.1f} ms {new:7.1f} ms {new / old:5.2f},"
        f" JSON {new_json / old_json:5.2f} {report.count(NOT_TRIED):6} not tried; {counts}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the akslint to compare with")
    parser.add_argument("new", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # A file that the linker wrote starts more slowly than a copy, so both are copied.
        builds = [Path(scratch, "old"), Path(scratch, "new")]
        shutil.copy(options.old, builds[0])
        shutil.copy(options.new, builds[1])
        for folder in options.folders:
            compare(builds, folder.resolve())
        compare(builds, generate(Path(scratch, "1000 clean roots"), roots=1000))
        for n in 1, 10, 100, 1000:
            compare(builds, generate(Path(scratch, f"{n} roots"), roots=n, max_count=20))
        for n in 1000, 10_000:
            folder = Path(scratch, f"{n} pools")
            generate(folder, pools=n, subnets=n, max_count=20, environments=("prod",))
            compare(builds, folder)


if __name__ == "__main__":
    main()
