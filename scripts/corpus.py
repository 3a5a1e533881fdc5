#!/usr/bin/env python3
"""Runs akslint, with no flags, on the public repositories in corpus.tsv and prints the figures.

    scripts/corpus.py AKSLINT FOLDER

Each repository is FOLDER/OWNER+NAME. One that is missing is fetched at its commit.
"""

import csv
import json
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any


@dataclass
class Coverage:
    """How much akslint knows of one repository's pools."""

    pools: int
    sized: int
    with_subnet: int
    ranged: int


def fetch(repository: str, commit: str, folder: Path) -> None:
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    url = f"https://github.com/{repository}"
    for step in ["fetch", "--depth=1", url, commit], ["checkout", "FETCH_HEAD"]:
        subprocess.run(["git", "-C", folder, step[0], "--quiet", *step[1:]], check=True)


def check(akslint: Path, folder: Path) -> Any:
    command = [str(akslint), "check", "--format", "json", "--fail-on", "never"]
    run = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True)
    return json.loads(run.stdout)


def coverage(report: Any) -> Coverage:
    pools = report["pools"]
    return Coverage(
        pools=len(pools),
        sized=sum(None not in (pool["vm_size"], pool["max_nodes"]) for pool in pools),
        with_subnet=sum(not pool["managed_network"] for pool in pools),
        ranged=sum(pool["subnet_prefixes"] is not None for pool in pools),
    )


def print_share(what: str, counts: list[tuple[int, int]]) -> None:
    shares = [part / whole for part, whole in counts if whole]
    print(f"{what}: {mean(shares):.1%}, the mean over {len(shares)} repositories")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    akslint, corpus = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    listing = Path(__file__).with_name("corpus.tsv").read_text().splitlines()
    found: list[Coverage] = []
    findings: Counter[tuple[str, str]] = Counter()
    for row in csv.DictReader(listing, delimiter="\t"):
        folder = corpus / row["repository"].replace("/", "+")
        if not folder.exists():
            fetch(row["repository"], row["commit"], folder)
        report = check(akslint, folder)
        findings.update((it["severity"], it["rule"]) for it in report["findings"])
        found.append(it := coverage(report))
        print(
            f"{row['repository']:70} sized {it.sized:3}/{it.pools:<3}"
            f" ranged {it.ranged:3}/{it.with_subnet}"
        )
    print_share("VM size and node count known", [(it.sized, it.pools) for it in found])
    print_share("Subnet range known", [(it.ranged, it.with_subnet) for it in found])
    for (severity, rule), count in sorted(findings.items()):
        print(f"{count:5} {severity} {rule}")


if __name__ == "__main__":
    main()
