#!/usr/bin/env python3
"""Runs akslint, with no flags, on the public repositories in corpus.tsv and prints the figures.

Each repository is FOLDER/OWNER+NAME. One that is missing is cloned at its commit.
"""

import argparse
import csv
import json
import os
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

# A cluster that could not be read has no subnet check, so it counts as an undecided one.
SUBNET_RULES = {
    "subnet-capacity",
    "subnet-headroom",
    "pod-subnet-capacity",
    "cluster-not-checked",
}


@dataclass
class Coverage:
    """How much akslint knows of one repository's pools."""

    pools: int
    sized: int
    with_subnet: int
    ranged: int
    # The reason for each subnet check that is undecided.
    undecided: list[str]


def clone(repository: str, commit: str, folder: Path) -> None:
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    url = f"https://github.com/{repository}"
    for step in ["fetch", "--depth=1", url, commit], ["checkout", "FETCH_HEAD"]:
        subprocess.run(["git", "-C", folder, step[0], "--quiet", *step[1:]], check=True)


def check(akslint: Path, folder: Path, fetch: bool) -> Any:
    """The report on `folder`, with a cache that holds nothing of any other repository."""
    with TemporaryDirectory() as cache:
        env = os.environ | {"AKSLINT_CACHE_DIR": cache}
        if fetch:
            # A source that fails is named on stderr, and its checks stay undecided.
            subprocess.run([akslint, "fetch", "-q"], cwd=folder, env=env, check=False)
        command = [str(akslint), "check", "--format", "json", "--fail-on", "never"]
        return json.loads(subprocess.check_output(command, cwd=folder, env=env))


def coverage(report: Any) -> Coverage:
    pools = report["pools"]
    return Coverage(
        pools=len(pools),
        sized=sum(None not in (pool["vm_size"], pool["max_nodes"]) for pool in pools),
        with_subnet=sum(not pool["managed_network"] for pool in pools),
        ranged=sum(pool["subnet_prefixes"] is not None for pool in pools),
        undecided=[it["reason"] for it in report["undecided"] if it["rule"] in SUBNET_RULES],
    )


def print_share(what: str, counts: list[tuple[int, int]]) -> None:
    shares = [part / whole for part, whole in counts if whole]
    print(f"{what}: {mean(shares):.1%}, the mean over {len(shares)} repositories")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fetch", action="store_true", help="run `akslint fetch` first")
    parser.add_argument("akslint", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    akslint, corpus = options.akslint.resolve(), options.folder
    listing = Path(__file__).with_name("corpus.tsv").read_text().splitlines()
    found: list[Coverage] = []
    findings: Counter[tuple[str, str]] = Counter()
    for row in csv.DictReader(listing, delimiter="\t"):
        folder = corpus / row["repository"].replace("/", "+")
        if not folder.exists():
            clone(row["repository"], row["commit"], folder)
        report = check(akslint, folder, options.fetch)
        findings.update((it["severity"], it["rule"]) for it in report["findings"])
        found.append(it := coverage(report))
        print(
            f"{row['repository']:70} sized {it.sized:3}/{it.pools:<3}"
            f" ranged {it.ranged:3}/{it.with_subnet}"
        )
        for reason, count in Counter(it.undecided).most_common(3):
            print(f"{count:5} undecided: {reason}")
    decided = sum(not it.undecided for it in found)
    print(
        f"All subnet checks decided: {decided / len(found):.1%},"
        f" {decided} of {len(found)} repositories"
    )
    print_share("VM size and node count known", [(it.sized, it.pools) for it in found])
    print_share("Subnet range known", [(it.ranged, it.with_subnet) for it in found])
    for (severity, rule), count in sorted(findings.items()):
        print(f"{count:5} {severity} {rule}")


if __name__ == "__main__":
    main()
