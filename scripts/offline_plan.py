#!/usr/bin/env python3
"""Prints the real `terraform show -json` of a root module, with no Azure account.

The real azurerm provider runs, from the provider mirror in $PLUGIN_DIR, against a stand-in for
Azure on loopback. The stand-in keeps what it is sent, and starts with the root's azure.json: an
object of resources by id, for data sources to read. Run this under `unshare -rn`, so that nothing
else can be reached.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from mock_azure import serve, store

PROVIDER = 'provider "azurerm" {\n  features {}\n}\n'


def environment(scratch: Path) -> dict[str, str]:
    """Starts the stand-in, and gives the environment in which Terraform uses it."""
    (scratch / "rc").touch()
    env = os.environ | serve(scratch)
    env |= {"CHECKPOINT_DISABLE": "1", "TF_CLI_ARGS": "-no-color"}
    return env | {"TF_CLI_CONFIG_FILE": str(scratch / "rc")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path, help="a root to apply first")
    parser.add_argument("--state", action="store_true", help="show the state, not a plan")
    parser.add_argument("--directory", default=".", help="the root, if it lies below ROOT")
    parser.add_argument("--program", default="terraform")
    parser.add_argument("root", type=Path)
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="for `terraform plan`")
    given = parser.parse_args()
    if (existing := given.root / "azure.json").exists():
        for path, body in json.loads(existing.read_text()).items():
            store(path, body)

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        env = environment(scratch)

        def run(root: Path, *step: str) -> str:
            command = [given.program, *step]
            return subprocess.check_output(command, cwd=root, env=env, text=True)

        def prepare(source: Path, name: str) -> Path:
            root: Path = shutil.copytree(source, scratch / name) / given.directory
            if not any(b'provider "azurerm"' in it.read_bytes() for it in root.glob("*.tf")):
                (root / "zz_provider.tf").write_text(PROVIDER)
            run(root, "init", f"-plugin-dir={os.environ['PLUGIN_DIR']}")
            return root

        root = prepare(given.root, "root")
        if given.before:
            earlier = prepare(given.before, "before")
            for only in [], ["-refresh-only"]:
                run(earlier, "apply", "-auto-approve", *only)
            shutil.copy(earlier / "terraform.tfstate", root)
        plan = [] if given.state else ["plan.bin"]
        if plan:
            run(root, "plan", "-input=false", "-out=plan.bin", *given.flags)
        print(run(root, "show", "-json", *plan), end="")


if __name__ == "__main__":
    main()
