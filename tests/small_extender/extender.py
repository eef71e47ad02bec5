"""The scheduler of docs/dialects.md. It knows nothing of the suite, as a vendor's would not."""

import json
import os
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import Request, urlopen

import yaml

CARDS, PLACED = "example.com/cards", "example.com/placed"


def api(path, body=None):
    config = yaml.safe_load(Path(os.environ["KUBECONFIG"]).read_text())
    cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    request = Request(cluster["server"] + path, body and json.dumps(body).encode(), headers)
    with urlopen(request, context=ssl.create_default_context(cafile=cluster["certificate-authority"])) as reply:
        return json.load(reply)


class Extender:
    def __init__(self):
        self._binding = threading.Lock()

    def filter(self, call):
        fitting = [node for node in call["NodeNames"] if self.choose(call["Pod"], node)]
        return {"NodeNames": fitting, "FailedNodes": {n: "no room" for n in call["NodeNames"] if n not in fitting}}

    def bind(self, call):
        path = f"/api/v1/namespaces/{call['PodNamespace']}/pods/{call['PodName']}"
        with self._binding:
            if not (placed := self.choose(api(path), call["Node"])):
                return {"Error": "no room any more"}
            metadata = {"name": call["PodName"], "annotations": {PLACED: json.dumps(placed)}}
            api(f"{path}/binding", {"metadata": metadata, "target": {"kind": "Node", "name": call["Node"]}})
        return {}

    def holds(self, pod):
        return pod["status"]["phase"] not in ("Succeeded", "Failed")

    def choose(self, pod, node):
        limits = pod["spec"]["containers"][0]["resources"]["limits"]
        # The API server rewrites 2000 as 2k.
        ask = {name: int(limits[f"example.com/{name}"].replace("k", "000")) for name in ("memory", "compute")}
        has = json.loads(api(f"/api/v1/nodes/{node}")["metadata"].get("annotations", {}).get(CARDS, '{"ids": []}'))
        holders = filter(self.holds, api(f"/api/v1/pods?fieldSelector=spec.nodeName={node}")["items"])
        taken = [json.loads(text) for each in holders if (text := each["metadata"].get("annotations", {}).get(PLACED))]
        for card in has["ids"]:
            shares = [ask, *(share for share in taken if share["card"] == card)]
            memory, compute = (sum(share[name] for share in shares) for name in ask)
            if memory <= has["memory"] and compute <= 100 and len(shares) <= has["split"]:
                return {"card": card, **ask}
        return None


def serve(extender):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = {"/filter": extender.filter, "/bind": extender.bind}[self.path](call)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    host, port = sys.argv[1].removeprefix("--listen=").split(":")
    ThreadingHTTPServer((host, int(port)), Handler).serve_forever()


if __name__ == "__main__":
    serve(Extender())
