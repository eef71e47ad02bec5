"""Puts a target's objects into a cluster and takes them out, as `kubectl` or Helm would for its users."""

import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Protocol

from conformance.backends import binaries
from conformance.files.syntax import yaml_data
from conformance.files.values import options_for, read_values
from conformance.kube.api import Api, Obj
from conformance.model.errors import HarnessError, UsageError
from conformance.process.tools import ToolError, output_of
from conformance.process.waiting import poll
from conformance.targets import wiring
from conformance.targets.artifacts.charts import Chart
from conformance.targets.pods.packaging import Package


class Release(Protocol):
    namespaces: list[str]
    """Those that the install made, and the uninstall deletes."""

    def rendered(self) -> list[Obj]:
        """Every object that may be made, hooks included."""

    def install(self) -> list[Obj]:
        """Returns the objects that stay, each with its namespace."""

    def uninstall(self) -> None:
        """Returns once the deletions are asked for. Safe after an install that failed."""


class Manifests:
    def __init__(self, package: Package, api: Api, seconds: float) -> None:
        self._objects = package.manifests()
        self._api, self._seconds = api, seconds
        self._made: list[Obj] = []
        self.namespaces: list[str] = []

    def rendered(self) -> list[Obj]:
        return self._objects

    def install(self) -> list[Obj]:
        named = [obj["metadata"]["name"] for obj in self._objects if obj["kind"] == "Namespace"]
        self.namespaces = [name for name in named if _absent(self._api, name, self._seconds)]
        shared = [obj for obj in self._objects if obj["kind"] == "Namespace"]
        others = wiring.apply_definitions(self._api, [o for o in self._objects if o not in shared], self._seconds)
        for obj in shared:
            self._api.apply(obj)
        for obj in others:
            self._made.append(self._api.apply(obj))
        return list(self._made)

    def uninstall(self) -> None:
        while self._made:
            self._api.delete(self._api.path_of(self._made.pop()), propagationPolicy="Background")
        for name in self.namespaces:
            self._api.delete(f"/api/v1/namespaces/{name}")


class HelmRelease:
    def __init__(self, package: Package, api: Api, kubeconfig: Path, seconds: float) -> None:
        assert package.section.helm is not None
        self._name, self._namespace = package.target.file.name, package.section.helm.namespace
        self._api, self._kubeconfig, self._seconds = api, kubeconfig, seconds
        self._values = tuple(package.values())
        version = api.get("/version")["gitVersion"]
        try:
            self._chart, self._rendered = _fetched(package.chart(), self._name, version, self._values)
        except UsageError as error:
            raise HarnessError(str(error)) from error
        self.namespaces: list[str] = []

    def rendered(self) -> list[Obj]:
        return self._rendered

    def install(self) -> list[Obj]:
        self.namespaces = [self._namespace] * _absent(self._api, self._namespace, self._seconds)
        for obj in self._rendered:
            if obj.get("kind") == "Namespace":
                _absent(self._api, obj["metadata"]["name"], self._seconds)
        files = options_for([read_values(path) for path in self._values], self._kubeconfig.parent / "values")
        self._helm("install", self._name, self._chart, "--create-namespace", f"--timeout={self._seconds}s", *files)
        objects = filter(
            None, yaml_data.as_kubernetes(self._helm("get", "manifest", self._name), "the installed chart")
        )
        return [{**obj, "metadata": {"namespace": self._namespace, **obj.get("metadata", {})}} for obj in objects]

    def uninstall(self) -> None:
        self._helm("uninstall", self._name, "--ignore-not-found", f"--timeout={self._seconds}s")
        for name in self.namespaces:
            self._api.delete(f"/api/v1/namespaces/{name}")

    def _helm(self, *arguments: str | Path) -> str:
        home = self._kubeconfig.parent / "helm"
        # A variable such as HELM_KUBEAPISERVER would send the chart to the user's own cluster.
        env = dict.fromkeys((name for name in os.environ if name.startswith("HELM_")), "")
        env |= {f"HELM_{kind}_HOME": str(home) for kind in ("CACHE", "CONFIG", "DATA")}
        env |= {"KUBECONFIG": str(self._kubeconfig), "KUBECACHEDIR": str(home)}
        command = [binaries.tool("helm"), *arguments, f"--namespace={self._namespace}"]
        try:
            return output_of(command, env=env, seconds=3 * self._seconds)
        except ToolError as error:
            raise HarnessError(f"helm {arguments[0]} failed: {error}") from error


@cache
def _fetched(reference: str, release: str, kubernetes: str, values: tuple[Path, ...]) -> tuple[Path, list[Obj]]:
    """Once for each worker, whose temporary folder does not outlast the run."""
    chart = Chart(reference, Path(tempfile.mkdtemp()), release=release, kubernetes=kubernetes)
    return chart.path, chart.render(values)


def _absent(api: Api, namespace: str, seconds: float) -> bool:
    """Whether there is no such namespace, once a deletion that is under way has ended."""
    path = f"/api/v1/namespaces/{namespace}"

    def settled() -> bool:
        return "deletionTimestamp" not in (api.find(path) or {}).get("metadata", {})

    poll(settled, seconds=seconds, what=f"the deletion of the namespace {namespace}", every=0.1)
    return api.find(path) is None
