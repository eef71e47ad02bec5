"""Times the suite beside the bare start of each cluster. Run it on an idle machine with a warm cache."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from conformance.backends import binaries
from conformance.process import containment
from conformance.report.folder import read_run

_ONE_CASE = ("--case", "completed-pod-release/succeeded", "--family", "neuron")
_KIND_NODES = "{kind: Cluster, apiVersion: kind.x-k8s.io/v1alpha4, nodes: [{role: control-plane}, {role: worker}]}"
_HERE = Path(__file__).parent


def output(command: Sequence[str | Path], stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))[:200]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout.strip()


def timed(command: Sequence[str | Path], stdin: str = "") -> str:
    began = time.monotonic()
    output(command, stdin)
    return f"{time.monotonic() - began:.1f} s"


def free_memory() -> int:
    fields = dict(line.split(":") for line in Path("/proc/meminfo").read_text().splitlines())
    return int(fields["MemAvailable"].split()[0]) * 1024


def bare_kind(home: Path, node_image: str) -> str:
    kind, cluster = binaries.tool("kind"), ["cluster", f"--name=benchmark-{os.getpid()}", f"--kubeconfig={home}/config"]
    try:
        image = [f"--image={node_image}"] if node_image else []
        return timed([kind, "create", *cluster, "--config=-", "--wait=5m", *image], _KIND_NODES)
    finally:
        output([kind, "delete", *cluster])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further arguments go to the runs on kind.")
    parser.add_argument("--only", action="append", choices=["local", "catalogue", "scale", "large", "hunt", "kind"])
    parser.add_argument("--node-image", default="")
    options, for_kind = parser.parse_known_args()
    for_kind += ["--cluster=kind", f"--node-image={options.node_image}"]
    binaries.kubernetes("1.34")
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)

        def run(*arguments: str) -> str:
            return timed([sys.executable, "-m", "conformance", "run", f"--out={home}/out", *arguments])

        def scale(variant: str) -> str:
            run(f"--cases={_HERE / 'scale_cases.py'}", f"--case=scale/{variant}")
            (result,) = read_run(home / "out").report.results
            return "; ".join([f"a trial of {result.seconds:.1f} s", *result.notes])

        def largest() -> str:
            with ThreadPoolExecutor() as pool:
                before = least = free_memory()
                running = pool.submit(run, "--case=large-cluster")
                while not wait([running], timeout=2).done:
                    least = min(least, free_memory())
                return f"{running.result()}, and {(before - least) / 2**30:.1f} GiB of the machine's memory"

        def hunt() -> str:
            output([sys.executable, "-m", "conformance", "hunt", "--minutes=3", f"--out={home}/hunt"])
            coverage = json.loads((home / "hunt" / "coverage.json").read_text())
            return f"{60 * coverage['placements'] / coverage['seconds']:.0f} judged placements a minute"

        measures: list[tuple[str, str, Callable[[], str]]] = [
            ("local", "bare start", lambda: output([*containment.WRAPPER, sys.executable, _HERE / "bare_cluster.py"])),
            ("local", "first verdict", lambda: run(*_ONE_CASE)),
            ("local", "founding cases", lambda: run("--case=founding")),
            ("catalogue", "on the local cluster", run),
            ("scale", "usual", lambda: scale("usual")),
            ("scale", "tenfold", lambda: scale("tenfold")),
            ("scale", "one node", lambda: scale("one-node")),
            ("scale", "ten nodes", lambda: scale("ten-nodes")),
            ("large", "50 nodes, 1,000 pods", largest),
            ("hunt", "on the reference", hunt),
            ("kind", "bare start", lambda: bare_kind(home, options.node_image)),
            ("kind", "first verdict", lambda: run(*for_kind, *_ONE_CASE)),
            ("kind", "founding cases", lambda: run(*for_kind, "--case=founding")),
        ]
        print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.1f}")
        for group, label, measure in measures:
            if group in (options.only or [group]):
                print(f"{group:<10}{label:<22}{measure()}", flush=True)


if __name__ == "__main__":
    main()
