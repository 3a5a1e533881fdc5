#!/usr/bin/env python3
"""Records what real releases of azurerm do about an edit of each attribute in their schema.

Run it under `unshare -rn`, with the releases in the provider mirror $PLUGIN_DIR. It rewrites their
columns of fixtures/edits/verdicts.tsv, which the README there explains.
"""

import argparse
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mock_azure import RESOURCES, ZERO_ID
from offline_plan import PROVIDER, environment

# The values of attributes, by their paths.
Settings = dict[str, Any]

FOLDER = Path(__file__).parent.parent / "fixtures/edits"
SAMPLES = tomllib.loads((FOLDER / "samples.toml").read_text())
VERDICTS = FOLDER / "verdicts.tsv"
CONDITIONS = FOLDER.parent.parent / "crates/rules/data/azurerm/conditions.txt"
CLUSTER = "azurerm_kubernetes_cluster"
UNSET = "-"
EMPTY_BLOCK: list[Settings] = [{}]
ID_PREFIX = f"/subscriptions/{ZERO_ID}/resourceGroups/shared/providers"
PLAIN = {"string": ["a", "b"], "number": [10, 12], "bool": [True, False]}
# How many resources one root has. Terraform's time grows with the square of this.
BATCH = 100


@dataclass(frozen=True)
class Edit:
    """A row of verdicts.tsv: a resource type, and three JSON objects of settings."""

    resource: str
    shared: str
    old: str
    new: str

    @staticmethod
    def of(resource: str, *settings: Settings) -> "Edit":
        return Edit(resource, *(json.dumps(it, separators=(",", ":")) for it in settings))

    def hcl(self, number: int, side: str) -> str:
        return declare(self.resource, f"e{number}", json.loads(self.shared), json.loads(side))


def declare(resource: str, label: str, *layers: Settings) -> str:
    tree: Settings = {}
    for path, value in (
        it for layer in [SAMPLES["resources"][resource], *layers] for it in layer.items()
    ):
        *blocks, name = path.split(".")
        inner = tree
        for block in blocks:
            inner = inner.setdefault(block, [{}])[0]
        if value == UNSET:
            inner.pop(name, None)
        else:
            inner[name] = [{}] if value == EMPTY_BLOCK else value
    text = f'resource "{resource}" "{label}" {{\n{body(tree)}}}\n'
    return text.replace("@", label[1:]).replace("~", ID_PREFIX)


def body(tree: Settings) -> str:
    def line(name: str, value: Any) -> str:
        is_block = isinstance(value, list) and isinstance(value[0], dict)
        return f"{name} {{\n{body(value[0])}}}\n" if is_block else f"{name} = {json.dumps(value)}\n"

    return "".join(itertools.starmap(line, tree.items()))


@dataclass
class Attribute:
    # `None` for a block.
    type: Any
    is_required: bool


def attributes_of(block: Any, outer: str = "") -> Iterator[tuple[str, Attribute]]:
    for name, it in block.get("attributes", {}).items():
        if it["type"][1][0] == "object":
            yield from attributes_of_object(it["type"][1][1], outer + name)
        elif (it.get("optional") or it.get("required")) and (outer or name != "id"):
            yield outer + name, Attribute(it["type"], it.get("required", False))
    for name, it in block.get("block_types", {}).items():
        yield outer + name, Attribute(None, "min_items" in it)
        yield from attributes_of(it["block"], f"{outer}{name}.")


def attributes_of_object(members: Any, path: str) -> Iterator[tuple[str, Attribute]]:
    """A network's `subnet` is written as a block, but the schema lists it as a set of objects."""
    if path.split(".")[0] == "subnet":
        yield path, Attribute(None, path.endswith("service_delegation"))
        required = {"name", "address_prefix", "address_prefixes"}
        given = {
            name: {"type": it, "optional": name != "id", "required": name in required}
            for name, it in members.items()
        }
        yield from attributes_of({"attributes": given}, f"{path}.")


def sample(table: str, path: str) -> Any:
    """The entry of a table in samples.toml that has the longest end of `path`."""
    names = path.split(".")
    ends = (".".join(names[start:]) for start in range(len(names)))
    return next((SAMPLES[table][end] for end in ends if end in SAMPLES[table]), None)


def values(path: str, type: Any) -> list[Any]:
    if type is None:
        return [EMPTY_BLOCK]
    if given := sample("values", path):
        return list(given)
    container, element = (None, type) if isinstance(type, str) else type
    ids = [f"~/{kind}/{name}" for name in "ab"] if (kind := sample("ids", path)) else None
    elements: Any = ids or PLAIN[element]
    wrapped = [{"key": it} if container == "map" else [it] for it in elements]
    return wrapped if container else list(elements)


def needs(resource: str, schema: dict[str, Attribute], path: str) -> Settings:
    """What must be set for `path` to be set: its blocks, their required members, and the rest."""
    found: Settings = {}

    def require(block: str) -> None:
        for member, it in schema.items():
            if member.rpartition(".")[0] == block and it.is_required:
                if it.type is None:
                    require(member)
                elif member not in SAMPLES["resources"][resource]:
                    found[member] = values(member, it.type)[0]

    for step in itertools.accumulate(path.split("."), "{}.{}".format):
        if schema[step].type is None:
            require(step)
        for name, value in (sample("needs", step) or {}).items():
            name = (step.rpartition(".")[0] + name).lstrip(".") if name[0] == "." else name
            found |= {name: value} if name in schema else {}
    return found


# Picks the edits to record from all those of the attribute at a path.
Choice = Callable[[str, list[Edit]], list[Edit]]


def every_edit(path: str, edits: list[Edit]) -> list[Edit]:
    return edits


def few_edits(release: str) -> Choice:
    """One edit of each attribute, but all where the provider looks at the old and the new value."""
    pattern = r"^change (\S+) \S+ (?!any any reimage$)"
    conditional = set(re.findall(pattern, CONDITIONS.read_text(), re.MULTILINE))
    others = {
        edit: {it for name, it in row.items() if name != release} for edit, row in load().items()
    }

    def without(verdict: str, edits: list[Edit]) -> list[Edit]:
        """Leaves out the edits that got `verdict` from another release, unless that is all of them."""
        return [edit for edit in edits if verdict not in others.get(edit, ())] or edits

    def choose(path: str, edits: list[Edit]) -> list[Edit]:
        valid = without("invalid", edits)
        if path in conditional or not valid:
            return valid
        return [random.Random(release + path).choice(without("none", valid))]

    return choose


def edits_of(resource: str, schema: dict[str, Attribute], choose: Choice) -> Iterator[Edit]:
    for path, attribute in schema.items():
        needed = needs(resource, schema, path)
        if attribute.type is None:
            inner = {name: it for name, it in needed.items() if name.startswith(f"{path}.")}
            states = [inner or {path: EMPTY_BLOCK}]
            needed = {name: it for name, it in needed.items() if name not in inner}
        else:
            states = [{path: value} for value in values(path, attribute.type)]
            needed.pop(path, None)
        states += [] if attribute.is_required else [{path: UNSET}]
        yield from choose(
            path, [Edit.of(resource, needed, *it) for it in itertools.permutations(states, 2)]
        )
    for edit in SAMPLES["edits"] if resource == CLUSTER else []:
        sides = [edit.get(side, {}) for side in ["with", "from", "to"]]
        if all(path in schema for side in sides for path in side):
            yield Edit.of(resource, *sides)


class Crash(Exception):
    """The provider panicked."""


class Root:
    """A Terraform root that uses one release, with a file for each resource."""

    def __init__(self, folder: Path, release: str, env: dict[str, str]) -> None:
        self.folder = folder
        self.env = env | ({"ARM_SKIP_PROVIDER_REGISTRATION": "true"} if release < "4" else {})
        pin = f'terraform {{\n required_providers {{\n azurerm = {{ version = "{release}" }}\n }}\n}}\n'
        shared = (declare(CLUSTER, label, it) for label, it in SAMPLES["shared"].items())
        (folder / "main.tf").write_text(pin + PROVIDER + "".join(shared))
        self.run("init", f"-plugin-dir={os.environ['PLUGIN_DIR']}")

    def run(self, *arguments: str) -> str:
        command = ["terraform", *arguments]
        done = subprocess.run(
            command, check=False, cwd=self.folder, env=self.env, text=True, capture_output=True
        )
        if "plugin crashed" in done.stdout + done.stderr:
            raise Crash(re.findall(r"containers\.\w+|network\.\w+", done.stdout + done.stderr)[:2])
        return done.stdout

    def events(self, *step: str) -> tuple[dict[int, str], dict[int, str]]:
        """Runs `plan` or `apply`, and gives the action and the error of each edit, by number."""
        actions, errors = {}, {}
        for event in map(json.loads, self.run(*step, "-json", "-parallelism=100").splitlines()):
            if event["type"] == "planned_change":
                if number := re.fullmatch(r"e(\d+)", event["change"]["resource"]["resource_name"]):
                    actions[int(number[1])] = event["change"]["action"]
            elif event["type"] == "diagnostic" and event["diagnostic"]["severity"] == "error":
                said = event["diagnostic"]
                if not (number := re.match(r"e(\d+)", said.get("range", {}).get("filename", ""))):
                    sys.exit(f"terraform {step[0]}: {said}")
                errors[int(number[1])] = f"{said['summary']} {said['detail']}"
        return actions, errors

    def write(self, number: int, text: str) -> None:
        (self.folder / f"e{number}.tf").write_text(text)

    def verdicts(self, edits: dict[int, Edit]) -> dict[Edit, str]:
        """Applies the old side of each edit, and then plans and applies the new."""
        found: dict[Edit, str] = {}

        def settle(*step: str) -> dict[int, str]:
            """Repeats a step, and drops the edits that it fails for, until none does."""
            while True:
                actions, errors = self.events(*step)
                if not errors:
                    return actions
                for number, error in errors.items():
                    print("invalid:", edits[number], error[:300], file=sys.stderr)
                    found[edits.pop(number)] = "invalid"
                    self.write(number, "")
                self.forget(set(errors))

        for number, edit in edits.items():
            self.write(number, edit.hcl(number, edit.old))
        settle("apply", "-auto-approve", "-refresh=false")
        for number, edit in edits.items():
            self.write(number, edit.hcl(number, edit.new))
        actions = settle("plan", "-refresh=false")
        for number, edit in edits.items():
            found[edit] = actions.get(number, "none")
            if found[edit] != "update":
                self.write(number, "")
        # A plan shows both a rotation and a refusal as an update, so apply those.
        self.forget({number for number, edit in edits.items() if found[edit] != "update"})
        for number, error in self.events("apply", "-auto-approve", "-refresh=false")[1].items():
            found[edits[number]] = "rotate" if "temporary_name_for_rotation" in error else "refuse"
            if found[edits[number]] == "refuse":
                print("refuse:", edits[number], error[:300], file=sys.stderr)
        return found

    def forget(self, numbers: set[int]) -> None:
        """Drops resources from the state, much faster than `terraform state rm` does."""
        if (file := self.folder / "terraform.tfstate").exists():
            state, labels = json.loads(file.read_text()), {f"e{number}" for number in numbers}
            state["resources"] = [it for it in state["resources"] if it["name"] not in labels]
            file.write_text(json.dumps(state))


def record_batch(release: str, edits: list[Edit], env: dict[str, str]) -> dict[Edit, str]:
    RESOURCES.clear()
    try:
        with tempfile.TemporaryDirectory() as folder:
            return Root(Path(folder), release, env).verdicts(dict(enumerate(edits)))
    except Crash as crash:
        print(f"crash in {crash}, among {len(edits)}:", edits[0], file=sys.stderr)
        if len(edits) == 1:
            return {edits[0]: "crash"}
    halves = edits[: len(edits) // 2], edits[len(edits) // 2 :]
    return record_batch(release, halves[0], env) | record_batch(release, halves[1], env)


def record(release: str, only: str, choose: Choice, env: dict[str, str]) -> dict[Edit, str]:
    with tempfile.TemporaryDirectory() as folder:
        printed = Root(Path(folder), release, env).run("providers", "schema", "-json")
    [provider] = json.loads(printed)["provider_schemas"].values()
    edits: list[Edit] = []
    for resource in SAMPLES["resources"]:
        schema = dict(attributes_of(provider["resource_schemas"][resource]["block"]))
        edits += (edit for edit in edits_of(resource, schema, choose) if re.search(only, str(edit)))
    # An empty block is what crashes the provider, so keep the others out of those batches.
    edits.sort(key=lambda edit: "[{}]" not in str(edit))
    found: dict[Edit, str] = {}
    for start in range(0, len(edits), BATCH):
        print(f"{release}: {start} of {len(edits)}", file=sys.stderr)
        found |= record_batch(release, edits[start : start + BATCH], env)
    return found


def load() -> dict[Edit, dict[str, str]]:
    """The verdicts that are recorded for each edit, by release."""
    header, *rows = (line.split("\t") for line in VERDICTS.read_text().splitlines())
    return {
        Edit(*row[-4:]): {name: it for name, it in zip(header[:-4], row, strict=False) if it}
        for row in rows
    }


def save(release: str, verdicts: dict[Edit, str], only: str) -> None:
    """Replaces the column of `release`, in the rows that match `only`."""
    table = load()
    for edit, row in table.items():
        if re.search(only, str(edit)):
            row.pop(release, None)
    for edit, verdict in verdicts.items():
        table.setdefault(edit, {})[release] = verdict
    names = {name for row in table.values() for name in row}
    releases = sorted(names, key=lambda it: list(map(int, it.split("."))))
    lines = [[*releases, "resource", "with", "from", "to"]]
    for edit in sorted(table, key=lambda it: (it.resource, it.old, it.new, it.shared)):
        if any(cells := [table[edit].get(it, "") for it in releases]):
            lines.append([*cells, edit.resource, edit.shared, edit.old, edit.new])
    VERDICTS.write_text("".join("\t".join(line) + "\n" for line in lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="+", metavar="RELEASE", help="such as 4.74.0")
    parser.add_argument("--only", default="", help="a pattern for the edits to record")
    parser.add_argument("--quick", action="store_true", help="record one edit of most attributes")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        env = environment(Path(scratch))
        for release in given.releases:
            choose = few_edits(release) if given.quick else every_edit
            save(release, record(release, given.only, choose, env), given.only)


if __name__ == "__main__":
    main()
