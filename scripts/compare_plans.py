#!/usr/bin/env python3
"""Holds akslint's reading of whole configurations against Terraform's real plans of them.

Each case is a folder with an expect.json. It is checked alone, with its plan, and by its plan alone:

- with its plan it must give the same errors and figures, and no `plan-mismatch`, though what was
  undecided may be an error now;
- its plan alone must give no other error, and no figure that differs.

Plans are made by offline_plan.py and kept in PLANS, so a second comparison is quick. A case that
Terraform refuses to plan is listed and left out.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FIGURES = {
    "pools": [
        "name",
        "vm_size",
        "network_mode",
        "max_nodes",
        "max_pods",
        "surge",
        "subnet_prefixes",
    ],
    "subnets": ["prefixes", "usable", "required"],
}


def check(akslint: Path, folder: Path, *arguments: str) -> Any:
    command = [str(akslint), "check", "--format=json", "--fail-on=never", *arguments]
    return json.loads(subprocess.check_output(command, cwd=folder))


def unsilenced(akslint: Path, case: Path, arguments: list[str]) -> Any:
    """The report on a case without its ignore comments, which a plan does not hold."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(case, Path(scratch, "case"))
        for file in copy.rglob("*.tf"):
            file.write_bytes(file.read_bytes().replace(b"akslint-ignore", b""))
        return check(akslint, copy, *arguments)


def plan_of(case: Path, root: str, flags: list[str], file: Path) -> Path | None:
    failure = file.with_suffix(".failed")
    if not file.exists() and not failure.exists():
        script = Path(__file__).resolve().with_name("offline_plan.py")
        command = ["unshare", "-rn", str(script), f"--directory={root}", str(case), *flags]
        run = subprocess.run(command, capture_output=True, check=False)
        (failure if run.returncode else file).write_bytes(
            run.stderr if run.returncode else run.stdout
        )
    return file if file.exists() else None


def errors(report: Any, run: Any = None) -> set[tuple[str, str]]:
    return {
        (it["rule"], it["resource"])
        for it in report["findings"]
        if it["severity"] == "error"
        and (run is None or it["root"] == run["root"])
        and (run is None or run["environment"] in (it["environments"] or [None]))
    }


def false_errors(report: Any, hcl: Any) -> set[tuple[str, str]]:
    """The errors of `report` that the configuration neither has nor leaves undecided."""
    real, undecided = errors(hcl), {it["rule"] for it in hcl["undecided"]}
    rules = {rule for rule, _ in real}
    return {
        (rule, resource)
        for rule, resource in errors(report) - real
        # A plan knows another root's subnet only as a data source.
        if rule not in undecided and not (resource.startswith("data.") and rule in rules)
    }


def figures(report: Any, run: Any = None) -> dict[tuple[str, str], Any]:
    return {
        (it["resource"], key): it[key]
        for kind, keys in FIGURES.items()
        for it in report[kind]
        if run is None or (it["root"], it["environment"]) == (run["root"], run["environment"])
        for key in keys
        if it[key] is not None
    }


def differences(run: Any, hcl: Any, joined: Any, alone: Any, tally: Counter[str]) -> Iterator[str]:
    if joined["runs"][0] != run:
        yield f"the plan was taken for {joined['runs'][0]}"
    for error in errors(hcl, run) - errors(joined):
        yield f"the plan hides {error}"
    for error in false_errors(joined, hcl):
        yield f"the plan adds {error}"
    for finding in joined["findings"]:
        if finding["rule"] == "plan-mismatch":
            yield finding["message"]
    tally["errors"] += len(errors(hcl, run))
    tally["errors that the plan alone gives"] += len(errors(alone) & errors(hcl, run))
    with_plan, by_plan = figures(joined, run), figures(alone)
    for key, value in figures(hcl, run).items():
        tally["figures"] += 1
        tally["figures that the plan alone gives"] += key in by_plan
        if with_plan.get(key) != value or by_plan.get(key, value) != value:
            yield f"{key}: {value}; with the plan {with_plan.get(key)}; by it {by_plan.get(key)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "akslint", "cases", "plans":
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    given = parser.parse_args()
    given.plans.mkdir(exist_ok=True)
    tally: Counter[str] = Counter()
    # Inside a repository, each case would be linked to the roots of the others.
    scratch = tempfile.TemporaryDirectory()
    cases = shutil.copytree(given.cases, Path(scratch.name, "cases"))
    for expect in sorted(cases.rglob("expect.json")):
        case, arguments = expect.parent, json.loads(expect.read_text()).get("args", [])
        hcl = check(given.akslint, case, *arguments)
        flags = [it.removeprefix("-") for it in arguments] if "--var-file" in arguments else []
        for run in hcl["runs"]:
            parts = [str(case.relative_to(cases)), run["root"], run["environment"]]
            name = "/".join(it for it in parts if it not in (None, ".")).replace("/", "+")
            own = [f"-var-file={case / run['environment']}"] if run["environment"] else []
            plan = plan_of(case, run["root"], flags or own, given.plans / f"{name}.json")
            if plan is None:
                print(f"{name}: cannot be planned")
                continue
            joined = check(given.akslint, case, *arguments, f"--plan={plan}")
            with tempfile.TemporaryDirectory() as empty:
                alone = check(given.akslint, Path(empty), f"--plan={plan}")
            found = list(differences(run, hcl, joined, alone, tally))
            false = false_errors(alone, unsilenced(given.akslint, case, arguments))
            found += [f"only the plan alone gives {error}" for error in false]
            tally["plans"] += 1
            tally["plans that differ"] += bool(found)
            for line in found:
                print(f"{name}: {line}")
    for what, count in sorted(tally.items()):
        print(f"{count:5} {what}")
    return int(not tally["plans"] or bool(tally["plans that differ"]))


if __name__ == "__main__":
    sys.exit(main())
