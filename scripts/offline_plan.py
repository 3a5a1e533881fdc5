#!/usr/bin/env python3
"""Prints the real `terraform show -json` of a root module, with no Azure account.

The real azurerm provider runs, from the provider mirror in $PLUGIN_DIR, against a stand-in for
Azure on loopback. The stand-in keeps what it is sent, and starts with the root's azure.json: an
object of resources by id, for data sources to read. Run this under `unshare -rn`, so that nothing
else can be reached.
"""

import argparse
import base64
import fcntl
import json
import os
import shutil
import socket
import ssl
import struct
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ZERO_ID = "00000000-0000-0000-0000-000000000000"
PROVIDER = 'provider "azurerm" {\n  features {}\n}\n'
RESOURCES: dict[str, Any] = {}


def store(path: str, body: Any) -> None:
    """Keeps a resource, with the few defaults of Azure's that akslint reads."""
    body |= {"id": path, "name": path.rpartition("/")[2]}
    properties = body.setdefault("properties", {})
    properties["provisioningState"] = "Succeeded"
    for pool in properties.pop("agentPoolProfiles", []):
        store(f"{path}/agentPools/{pool['name']}", {"properties": pool})
    if "/agentPools/" in path:
        properties["maxPods"] = properties.get("maxPods") or 30
        properties["osDiskSizeGB"] = properties.get("osDiskSizeGB") or 128
    if "/subnets/" in path:
        properties.setdefault("privateEndpointNetworkPolicies", "Disabled")
        properties.setdefault("privateLinkServiceNetworkPolicies", "Enabled")
    if network := properties.get("networkProfile"):
        network["serviceCidrs"] = [network.setdefault("serviceCidr", "10.0.0.0/16")]
        network.setdefault("dnsServiceIP", "10.0.0.10")
        network.setdefault("loadBalancerProfile", {"managedOutboundIPs": {"count": 1}})
    RESOURCES[path.lower()] = body


def load(path: str) -> Any:
    """A resource, with the children that Azure lists inside it."""

    def children(kind: str) -> list[Any]:
        parent = f"{path}/{kind}"
        return [it for at, it in RESOURCES.items() if at.rpartition("/")[0] == parent]

    if found := RESOURCES.get(path):
        if subnets := children("subnets"):
            found["properties"]["subnets"] = subnets
        if pools := children("agentpools"):
            profiles = [it["properties"] | {"name": it["name"]} for it in pools]
            found["properties"]["agentPoolProfiles"] = profiles
    return found


class Azure(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path = self.path.partition("?")[0].lower()
        here = f"https://{self.headers['Host']}"
        if path == "/token":
            claims = json.dumps(dict.fromkeys(["oid", "tid", "appid"], ZERO_ID))
            token = base64.urlsafe_b64encode(claims.encode()).decode().rstrip("=")
            self.answer({"access_token": f"e30.{token}.x", "expires_in": "3600"})
        elif path == "/metadata/endpoints":
            login = {"loginEndpoint": here, "audiences": [here], "tenant": "common"}
            self.answer(
                {
                    "name": "StandIn",
                    "resourceManager": here,
                    "microsoftGraphResourceId": here,
                    "suffixes": {"storage": "invalid", "keyVaultDns": "invalid"},
                    "authentication": login | {"identityProvider": "AAD"},
                }
            )
        elif path.endswith("/providers"):
            self.answer({"value": []})
        else:
            self.answer(load(path))

    def do_PUT(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        store(self.path.partition("?")[0], body)
        self.do_GET()

    def do_POST(self) -> None:
        self.answer({"kubeconfigs": []})

    def answer(self, body: Any) -> None:
        text = json.dumps(body or {"error": {"code": "NotFound"}}).encode()
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve(scratch: Path) -> dict[str, str]:
    """Starts the stand-in, and gives the variables that send the provider to it."""
    set_flags, up_and_running = 0x8914, 0x49
    fcntl.ioctl(socket.socket(), set_flags, struct.pack("16sH14x", b"lo", up_and_running))
    key, certificate = scratch / "key.pem", scratch / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stand-in"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", str(key), "-out", str(certificate)]
    subprocess.run([*request.split(), *names, *files], check=True, capture_output=True)
    plain, secure = (ThreadingHTTPServer(("127.0.0.1", 0), Azure) for _ in range(2))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    for server in plain, secure:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    return {
        "SSL_CERT_FILE": str(certificate),
        "ARM_METADATA_HOSTNAME": f"127.0.0.1:{secure.server_port}",
        "ARM_MSI_ENDPOINT": f"http://127.0.0.1:{plain.server_port}/token",
        "ARM_USE_MSI": "true",
        "ARM_USE_CLI": "false",
        "ARM_SUBSCRIPTION_ID": ZERO_ID,
        "ARM_TENANT_ID": ZERO_ID,
        "ARM_RESOURCE_PROVIDER_REGISTRATIONS": "none",
        "ARM_PROVIDER_ENHANCED_VALIDATION": "false",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path, help="a root to apply first")
    parser.add_argument("--state", action="store_true", help="show the state, not a plan")
    parser.add_argument("--directory", default=".", help="the root, if it lies below ROOT")
    parser.add_argument("--program", default="terraform")
    parser.add_argument("root", type=Path)
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="for `terraform plan`")
    given = parser.parse_args()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("run this under `unshare -rn`")
    if (existing := given.root / "azure.json").exists():
        for path, body in json.loads(existing.read_text()).items():
            store(path, body)

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "rc").touch()
        env = os.environ | serve(scratch)
        env |= {"CHECKPOINT_DISABLE": "1", "TF_CLI_ARGS": "-no-color"}
        env |= {"TF_CLI_CONFIG_FILE": str(scratch / "rc")}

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
