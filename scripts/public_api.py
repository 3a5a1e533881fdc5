#!/usr/bin/env python3
"""Writes the API of the `akslint` crate as one rustdoc JSON file, for `scripts/check-api`.

cargo-semver-checks does not follow a re-export into another crate, and most of what `akslint`
exports is defined in the crates behind it. So this copies the items of every crate of the
workspace into the JSON of `akslint`, as if it defined them in private modules. Only what a user
can name as `akslint::…` is then compared: the rest of those crates is free to change, and an item
may move between them.
"""

import argparse
import json
import os
import subprocess
from collections.abc import Hashable
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FACADE = "akslint"
# The flags that cargo-semver-checks itself gives rustdoc. It needs the hidden and private items to
# tell "now #[doc(hidden)]" from "removed", and to see that a struct has private fields.
RUSTDOC_FLAGS = (
    "-Z unstable-options --output-format=json --cap-lints=allow"
    " --document-private-items --document-hidden-items"
)
# In an item of rustdoc's JSON, every integer is the id of an item, except under these keys.
KEYS_WITHOUT_IDS = {"crate_id", "span", "attrs"}


class MergedCrate:
    """The items of several crates, renumbered so that they read as the items of one."""

    def __init__(self, members: set[str]) -> None:
        self.members = members
        self.index: Json = {}
        self.paths: Json = {}
        self.external_crates: Json = {}
        self.item_ids: dict[Hashable, int] = {}
        self.crate_ids: dict[str, int] = {}

    def add(self, name: str, crate: Json) -> int:
        """Copies in the items of the crate called `name`, and returns the new id of its root."""

        def item_id(old: int) -> int:
            # Each file numbers items in its own way, but all give an item the same path. That
            # joins `pub use akslint_model::Pool` in one file to `struct Pool` in another.
            summary = crate["paths"].get(str(old))
            key = (summary["kind"], *summary["path"]) if summary else (name, old)
            return self.item_ids.setdefault(key, len(self.item_ids))

        def crate_id(old: int) -> int:
            external = crate["external_crates"].get(str(old))
            if external is None or external["name"] in self.members:
                return 0
            new = self.crate_ids.setdefault(external["name"], len(self.crate_ids) + 1)
            self.external_crates[str(new)] = external
            return new

        def renumbered(value: Any) -> Any:
            if isinstance(value, dict):
                return {
                    key: inner if key in KEYS_WITHOUT_IDS else renumbered(inner)
                    for key, inner in value.items()
                }
            if isinstance(value, list):
                return [renumbered(inner) for inner in value]
            return item_id(value) if type(value) is int else value

        for table, merged in [("index", self.index), ("paths", self.paths)]:
            for old, entry in crate[table].items():
                copy = renumbered(entry) | {"crate_id": crate_id(entry["crate_id"])}
                merged.setdefault(str(item_id(int(old))), copy)
        return item_id(crate["root"])


def merged_api(documents: Path, members: set[str]) -> Json:
    """The JSON of `akslint` in `documents`, with the items of all the workspace's `members`."""
    crates: dict[str, Json] = {
        name: json.loads((documents / f"{name}.json").read_text(encoding="utf-8"))
        for name in sorted(members)
    }
    merged = MergedCrate(members)
    roots = {name: merged.add(name, crate) for name, crate in crates.items()}

    # cargo-semver-checks passes over a re-export that leads nowhere, which would hide a break.
    for item in merged.index.values():
        use = item["inner"].get("use")
        target = use and merged.paths.get(str(use["id"]))
        if target and target["crate_id"] == 0 and str(use["id"]) not in merged.index:
            raise SystemExit(f"rustdoc's JSON has no item for `use {use['source']}`")

    return crates[FACADE] | {
        "root": roots[FACADE],
        "index": merged.index,
        "paths": merged.paths,
        "external_crates": merged.external_crates,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path, help="a checkout of akslint")
    parser.add_argument("target", type=Path, help="the folder to build in")
    parser.add_argument("output", type=Path, help="the folder for api.json and features.txt")
    arguments = parser.parse_args()
    target: Path = arguments.target.resolve()
    output: Path = arguments.output

    def cargo(command: str) -> bytes:
        # RUSTC_BOOTSTRAP lets a stable rustdoc write JSON.
        variables = {
            "CARGO_TARGET_DIR": str(target),
            "RUSTC_BOOTSTRAP": "1",
            "RUSTDOCFLAGS": RUSTDOC_FLAGS,
        }
        return subprocess.check_output(
            ["cargo", *command.split(), "--quiet", "--locked", "--no-deps"],
            cwd=arguments.workspace,
            env=os.environ | variables,
        )

    cargo("doc --workspace --lib --all-features")
    metadata = json.loads(cargo("metadata --format-version 1"))
    packages = {package["name"].replace("-", "_"): package for package in metadata["packages"]}

    output.mkdir(parents=True, exist_ok=True)
    api = merged_api(target / "doc", set(packages))
    (output / "api.json").write_text(json.dumps(api), encoding="utf-8")
    features = "".join(f"{feature}\n" for feature in packages[FACADE]["features"])
    (output / "features.txt").write_text(features, encoding="utf-8")


if __name__ == "__main__":
    main()
