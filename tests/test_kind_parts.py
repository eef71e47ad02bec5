"""What the kind back end does without an engine."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml

from conformance import cli
from conformance.backends.kind.cluster import KindCluster
from conformance.backends.kind.runtime import RuntimeEvents
from conformance.model.errors import HarnessError
from conformance.node.containers import BEHAVIOUR, Delivery
from conformance.targets.pods.admission import GATE, TARGET_LABEL, Fitting
from conformance.targets.pods.packaging import Package
from conformance.targets.spec.loading import load_target
from conformance.targets.spec.placeholders import fill_all

HEAD = """
schema_version: 1
name: mine
identity: {organization: o, project: p, version: "1"}
dialect: stock
families: [neuron]
settings: {word: {default: plain}}
"""
POD = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: '%s', args: ['%s']}]}}"
ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


@pytest.fixture(autouse=True)
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    monkeypatch.delenv("DOCKER_CONTEXT", raising=False)


def test_without_an_engine(conformance):
    outcome = conformance("run", "--cluster=kind")

    assert outcome.status == 3
    assert "--cluster kind needs" in outcome.stderr
    assert "--cluster local, needs no engine" in outcome.stderr
    assert not outcome.out.exists()


def test_without_docker(conformance, tmp_path):
    outcome = conformance("run", "--cluster=kind", env={**os.environ, "PATH": str(tmp_path)})

    assert (outcome.status, "there is no docker on PATH" in outcome.stderr) == (3, True), outcome


@pytest.mark.parametrize("cluster", ["local", "kind"])
def test_off_linux_it_names_the_container(cluster, monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "darwin")

    assert cli.main(["run", f"--cluster={cluster}"]) == 3
    assert "docker run --rm --privileged" in capsys.readouterr().err


def test_only_a_kind_cluster_loads_pytest_kind():
    script = "import sys, conformance.cli.run, conformance.running.worker, conformance.backends.local.cluster\n"
    script += "sys.exit('pytest_kind' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("tail", "manifest", "arguments", "said"),
    [
        ("pods: {manifests: [m.yaml]}", POD, ["--cluster=local"], "runs only as pods"),
        ("listens_everywhere: true", "", [], "would listen on every address"),
        ("pods: {}", "", [], "pods: give either manifests or helm"),
        ("pods: {manifests: [other.yaml]}", "", [], "pods.manifests[0]: no file matches other.yaml"),
        ("pods: {manifests: [m.yaml]}", "a: [", [], "m.yaml: line 1: not valid YAML"),
        ("pods: {manifests: [m.yaml]}", "kind: Pod", [], "m.yaml: document 1 needs an apiVersion"),
        ("pods: {manifests: [m.yaml]}", POD % ("i", "${settings.wrd}"), [], "the nearest is 'settings.word'"),
        ("pods: {manifests: [m.yaml]}", POD % ("${pods.image}", ""), [], "needs pods.build"),
        ("pods: {manifests: [m.yaml], images: {c: '${host}'}}", POD, [], "pods.images.c: ${host} means nothing"),
        ("pods: {manifests: [m.yaml], extender: {url: 'http://localhost:1'}}", POD, [], "NAME.NAMESPACE.svc:PORT"),
        ("pods: {manifests: [m.yaml], build: {dockerfile: D, context: .}}", POD, [], "pods.build.dockerfile"),
        ("pods: {helm: {}}", "", [], "pass --chart"),
        ("pods: {helm: {chart: nowhere}}", "", [], "nowhere does not exist"),
        ("components: [{name: c, command: ['${python}', '${pods.image}']}]", "", [], "only under `pods`"),
        ("", "", ["--kubernetes=1.99"], "a full version, or --node-image"),
        ("kubernetes: {minimum: 1.34}", "", ["--kubernetes=1.33"], "needs Kubernetes 1.34 or later"),
    ],
)
def test_mistakes_show_before_an_engine_is_needed(tail, manifest, arguments, said, tmp_path, capsys):
    (tmp_path / "t.yaml").write_text(HEAD + tail)
    (tmp_path / "m.yaml").write_text(manifest)

    assert cli.main(["run", f"--target={tmp_path / 't.yaml'}", "--cluster=kind", *arguments]) == 2
    assert said in " ".join(capsys.readouterr().err.split())


def test_a_setting_stays_text_in_a_manifest(tmp_path):
    (tmp_path / "t.yaml").write_text(HEAD + "pods: {manifests: [m.yaml]}")
    (tmp_path / "m.yaml").write_text(POD % ("i:1", "${settings.word} in ${HOME}"))
    package = Package(load_target(str(tmp_path / "t.yaml"), {"word": "'], a: [\n"}))

    [pod] = package.manifests()

    assert pod["spec"]["containers"] == [{"name": "c", "image": "i:1", "args": ["'], a: [\n in ${HOME}"]}]
    assert package.images([pod]) == ["i:1"]


def test_the_reference_manages_the_same_resources_on_both_back_ends():
    target = load_target("reference", {})
    [config] = [obj["data"]["config.yaml"] for obj in Package(target).manifests() if obj["kind"] == "ConfigMap"]

    managed = yaml.safe_load(config)["extenders"][0]["managedResources"]

    assert [each["name"] for each in managed] == fill_all(
        target.file.kube_scheduler.extender.managed_resources, target.value
    )


def fitted(owner, account="vendor", **options):
    def access_for(component, account):
        return SimpleNamespace(token=f"{component} as {account}")

    term = {"matchFields": [{"key": "metadata.name", "values": ["node-a"]}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    containers = [
        {"name": "api", "image": "a", "imagePullPolicy": "Always", "volumeMounts": [{"mountPath": ACCOUNT}]},
        {"name": "plain", "image": "b"},
    ]
    spec = {"serviceAccountName": account, "containers": containers, "volumes": [], "affinity": affinity}
    pod = {"metadata": {"ownerReferences": [{"kind": owner}]}, "spec": spec}
    proxy = SimpleNamespace(host="gateway", port=7, access_for=access_for)
    return Fitting(proxy, {"api": "mine"}, {"mine": "loaded"}, **options).fit(pod, "ns")


def test_a_pod_reaches_the_proxy_with_its_own_rights():
    pod = fitted("ReplicaSet")

    api, plain = pod["spec"]["containers"]
    assert pod["metadata"]["annotations"][api["volumeMounts"][0]["name"]] == "api as system:serviceaccount:ns:vendor"
    assert [entry["value"] for entry in api["env"]] == ["gateway", "7"]
    assert (api["image"], api["imagePullPolicy"]) == ("loaded", "IfNotPresent")
    assert plain == {"name": "plain", "image": "b"}
    assert "node-role.kubernetes.io/control-plane" in pod["spec"]["nodeSelector"]
    assert "schedulingGates" not in pod["spec"]


def test_a_node_agent_stays_on_its_node_and_can_be_held_down():
    pod = fitted("DaemonSet", held=lambda pod: True)

    assert "nodeSelector" not in pod["spec"]
    assert pod["spec"]["schedulingGates"] == [GATE]
    assert [token.split()[0] for token in pod["metadata"]["annotations"].values()] == ["api-node-a"]


def test_the_clusters_own_pods_are_left_alone():
    assert TARGET_LABEL not in fitted("DaemonSet", account="kube-proxy")["metadata"].get("labels", {})


def test_runtime_events_tell_of_workloads_alone():
    heard = []
    events = RuntimeEvents(SimpleNamespace(started=lambda *a: heard.append(a), ended=lambda *a: heard.append(a)))
    labels = {"io.kubernetes.pod.uid": "uid", "io.kubernetes.container.name": "main"}
    for name, env in (("sandbox", []), ("work", [f"{BEHAVIOUR}=serve", "CORES=a=b"])):
        spec = {"process": {"env": env}, "linux": {"devices": [{"path": "/dev/neuron0"}]}}
        events.hear("/record", {"ID": name, "Labels": labels, "Spec": spec})
        events.hear("/tasks/start", {"container_id": name})
        events.hear("/tasks/exit", {"container_id": name, "id": "an-exec", "exit_status": 9})
        events.hear("/tasks/exit", {"container_id": name, "id": name})

    delivery = Delivery({BEHAVIOUR: "serve", "CORES": "a=b"}, ("/dev/neuron0",))
    assert heard == [("work", "uid", "main", delivery), ("work", 0)]


def test_a_failed_creation_is_told_in_kinds_own_words(tmp_path):
    kind = tmp_path / "kind"
    kind.write_text(
        '#!/bin/sh\n[ "$1" = get ] && exit\nprintf "chatter\\nERROR: no room\\nthe detail\\n" >&2; exit 1\n'
    )
    kind.chmod(0o700)

    with pytest.raises(HarnessError, match=r"^kind could not create a cluster: no room\n  the detail$"):
        KindCluster(
            "name",
            tmp_path / "home",
            programs={"kind": kind, "kubectl": kind},
            creation_lock=tmp_path / "locks" / "creation",
            **dict.fromkeys(["node_image", "workload_image", "built_image"], "image"),
            feature_gates=(),
            keep=True,
            seconds=1,
        )
