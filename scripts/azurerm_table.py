#!/usr/bin/env python3
"""Derives akslint's table of azurerm's attributes from the provider's source, at each release.

It rewrites attributes.txt, and fails if conditions.txt does not account for exactly the code that
a schema cannot express. crates/rules/data/azurerm/README.md explains both files.
"""

import argparse
import hashlib
import itertools
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tree_sitter import Node

from go_source import (
    Function,
    Git,
    Lazy,
    Opaque,
    Package,
    Returned,
    Scope,
    Struct,
    Unsupported,
    descendants,
    package,
    part,
    parts,
    text,
    tokens,
)

Release = tuple[int, int]

DATA = Path(__file__).parent.parent / "crates/rules/data/azurerm"
FIRST: Release = (3, 0)
SERVICES = {
    "azurerm_kubernetes_cluster": "containers",
    "azurerm_kubernetes_automatic_cluster": "containers",
    "azurerm_kubernetes_cluster_node_pool": "containers",
    "azurerm_subnet": "network",
    "azurerm_virtual_network": "network",
}
TYPES = {"TypeString": "string", "TypeInt": "number", "TypeFloat": "number", "TypeBool": "bool"}
TYPES |= {"TypeList": "list", "TypeSet": "set", "TypeMap": "map"}
SUPPRESSORS = {"CaseDifference": "any-case", "DiffSuppressFunc": "region"}
SUPPRESSORS |= {"SuppressLocationDiff": "region"}
ROTATION_LIST = "cycleNodePoolProperties"


@dataclass
class Resource:
    """What the source says of one resource type at one release."""

    # The columns of attributes.txt that follow the releases, by path.
    attributes: dict[str, str] = field(default_factory=dict)
    # The code that conditions.txt must account for, by digest.
    code: dict[str, str] = field(default_factory=dict)
    rotating: list[str] = field(default_factory=list)

    def add_code(self, node: Node, owner: str = "") -> None:
        # Neither the names of the SDK's packages nor the way to write `any` changes behaviour.
        words = re.sub(r"pluginsdk|interface\{\}|any\b", "", "".join(tokens(node)))
        digest = hashlib.sha256((owner + words).encode()).hexdigest()[:6]
        self.code[digest] = f"{owner} {text(node)}".strip()

    def add_schema(self, schemas: dict[str, Struct], block: str = "") -> None:
        for name, schema in schemas.items():
            if not (schema["Optional"] or schema["Required"]):
                continue
            path, kind = block + name, TYPES[source_of(schema, "Type").rpartition(".")[2]]
            nested = schema["Elem"]["Schema"] if schema["Elem"] else None
            if nested is not None:
                kind = "block" if schema["MaxItems"] == 1 else "blocks"
                self.add_schema(nested, f"{path}.")
            rotates = any(f"{path}.".startswith(f"{outer}.") for outer in self.rotating)
            effect = "replace" if flag(schema, "ForceNew") else "rotate" if rotates else "update"
            self.attributes[path] = " ".join([kind, effect, *self.traits(path, schema, effect)])

    def traits(self, path: str, schema: Struct, effect: str) -> Iterator[str]:
        yield from (name.lower() for name in ["Computed", "Sensitive"] if flag(schema, name))
        if (default := schema["Default"]) not in (None, "", False):
            yield f"default={written(default)}"
        match schema["DiffSuppressFunc"]:
            case Function(node=node):
                name = node.child_by_field_name("name")
                if name and text(name) in SUPPRESSORS:
                    yield SUPPRESSORS[text(name)]
                elif effect != "update":
                    self.add_code(node, path)

    def add_update(self, update: Function) -> None:
        """Reads the attributes that rotate a pool, and lists the other code that judges a change."""
        scope = update.scope.inner({})
        for node in descendants(part(update.node, "body")):
            if node.type == "short_var_declaration" and text(node).startswith(ROTATION_LIST):
                self.rotating = [it.replace(".0.", ".") for it in rotation_list(node, scope)]
        for node in descendants(part(update.node, "body")):
            if is_conditional_rotation(node):
                self.add_code(part(node, "condition"))
        self.add_refusals(update)

    def add_refusals(self, function: Function) -> None:
        for node in descendants(part(function.node, "body")):
            if node.type == "if_statement" and any(map(is_refusal, branch(node))):
                self.add_code(part(node, "condition"))


def flag(schema: Struct, name: str) -> bool:
    if not isinstance(value := schema[name], bool | None):
        raise Unsupported(f"{name}: {value}")
    return bool(value)


def written(default: object) -> str:
    if isinstance(default, Opaque):
        raise Unsupported(default.text)
    if isinstance(default, bool):
        return str(default).lower()
    return f"{default:g}" if isinstance(default, float) else str(default)


def source_of(struct: Struct, name: str) -> str:
    lazy = struct.fields[name]
    assert isinstance(lazy, Lazy)
    return text(lazy.node)


def rotation_list(declaration: Node, scope: Scope) -> list[str]:
    """Runs the statements up to `declaration` that set the names in it, and gives the list."""
    names = {text(it) for it in descendants(declaration) if it.type == "identifier"}
    assert declaration.parent
    for statement in parts(declaration.parent):
        sets = (it for it in descendants(statement) if it.child_by_field_name("left"))
        if any(text(part(it, "left")) in names for it in sets):
            scope.run(statement)
    found: list[str] = scope.names[ROTATION_LIST]
    return found


def branch(conditional: Node) -> list[Node]:
    """The statements that an `if` runs when its condition holds."""
    return [it for all in parts(part(conditional, "consequence")) for it in parts(all)]


def is_conditional_rotation(node: Node) -> bool:
    """Whether it is an `if` that starts a rotation for a reason other than the list."""
    if node.type != "if_statement":
        return False
    own = [text(it) for it in branch(node)]
    starts = any(it == "cycleNodePool = true" or "Cycling" in it.split("\n")[0] for it in own)
    return starts and "cycleNodePool" not in text(part(node, "condition"))


def is_refusal(node: Node) -> bool:
    """Whether it returns an error of its own about an attribute, as opposed to one from Azure."""
    source = text(node)
    is_error = node.type == "return_statement" and re.search(r"Errorf|errors\.New", source)
    is_other = re.search(r"\berr\b|was nil|temporary_name", source)
    return bool(is_error and "`" in source and not is_other)


def read(service: Package, name: str) -> Resource | None:
    resource = Resource()
    for scope in service.matching(rf'^\t+"{name}": +resource|^\treturn "{name}"$'):
        if typed := re.search(
            rf'\(\w* ?(\w+Resource)\) ResourceType.*\n.*"{name}"', text(scope.file)
        ):
            resource.add_schema(service.lookup("Arguments", typed[1])())
            resource.add_code(part(service.lookup("CustomizeDiff", typed[1]).node, "body"))
            resource.add_update(service.lookup("Update", typed[1]))
            return resource
        if constructor := re.search(rf'"{name}": +(resource\w+)', text(scope.file)):
            declared = service.lookup(constructor[1])()
            resource.add_update(declared["Update"])
            resource.add_schema(declared["Schema"])
            if "default_node_pool" in resource.attributes:
                resource.add_refusals(service.lookup("ExpandDefaultNodePool"))
            if customized := declared.fields.get("CustomizeDiff"):
                for step in parts(part(parts(customized.node)[0], "arguments")):
                    resource.add_code(step)
            return resource
    return None


def releases_of(git: Git) -> dict[Release, str]:
    """The last tag of each minor release."""
    found = {}
    for tag in git.run("tag", "--sort=version:refname").decode().split():
        if numbers := re.fullmatch(r"v(\d+)\.(\d+)\.\d+", tag):
            found[int(numbers[1]), int(numbers[2])] = tag
    return {release: tag for release, tag in found.items() if release >= FIRST}


def span(releases: Iterable[Release], newest: Release | None = None) -> str:
    first, last = min(releases := list(releases)), max(releases)
    return "{}.{}-".format(*first) + ("" if last == newest else "{}.{}".format(*last))


def table(found: dict[str, dict[Release, Resource]], releases: list[Release]) -> Iterator[str]:
    yield "# Written by scripts/azurerm_table.py. Do not edit; README.md explains the columns.\n"
    majors = itertools.groupby(releases, lambda release: release[0])
    yield "releases " + " ".join(span(same) for _, same in majors)
    for name, history in found.items():
        yield f"\n[{name}]"
        paths = sorted({path for resource in history.values() for path in resource.attributes})
        for path in paths:
            facts = {release: it.attributes.get(path) for release, it in history.items()}
            for columns, same in itertools.groupby(facts, facts.get):
                if columns:
                    yield f"{path:<47} {span(same, releases[-1]):<11} {columns}"


def unreviewed(found: dict[str, dict[Release, Resource]], newest: Release) -> Iterator[str]:
    """How the `source` lines of conditions.txt differ from the code that was found."""
    reviewed, name = defaultdict(set), ""
    for line in (DATA / "conditions.txt").read_text().splitlines():
        if line.startswith("["):
            name = line.strip("[]")
        elif line.startswith("source "):
            reviewed[name].add(" ".join(line.split()[:3]))
    for name, history in found.items():
        code = {digest: it for resource in history.values() for digest, it in resource.code.items()}
        for digest, source in code.items():
            has = {release: digest in it.code for release, it in history.items()}
            for same in (same for is_there, same in itertools.groupby(has, has.get) if is_there):
                line = f"source {digest} {span(same, newest)}"
                if line not in reviewed[name]:
                    yield f"[{name}] lacks `{line}`, for:\n{source}\n"
                reviewed[name].discard(line)
        yield from (f"[{name}] has `{line}`, which no code fits" for line in reviewed[name])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="of hashicorp/terraform-provider-azurerm")
    git = Git(parser.parse_args().clone)
    releases = releases_of(git)
    found: dict[str, dict[Release, Resource]] = {name: {} for name in SERVICES}
    for release, tag in releases.items():
        for name, service in SERVICES.items():
            try:
                resource = read(package(git, tag, f"internal/services/{service}"), name)
            except (Unsupported, Returned) as cause:
                sys.exit(f"{name} at {tag}: cannot follow {cause}")
            if resource:
                found[name][release] = resource
    (DATA / "attributes.txt").write_text("\n".join(table(found, list(releases))) + "\n")
    faults = list(unreviewed(found, max(releases)))
    print(*faults, sep="\n", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
