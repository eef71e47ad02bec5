"""`--workload`, with no cluster."""

import json
from itertools import islice
from pathlib import Path

import pytest
import yaml
from written_runs import CASE, report_in, starves

from conformance import Container, Mig, NeuronCores, Vgpu
from conformance.hunt.generating import recipes
from conformance.running import own_workloads
from conformance.targets.spec.loading import load_target

SECRET = "hunter2-of-the-user"
HALF = {"nvidia.com/gpu": 1, "nvidia.com/gpumem": "8k", "nvidia.com/gpucores": "50"}


def container(limits=None, **more):
    resources = {"limits": {"cpu": "500m", "memory": "1Gi", **(limits or {})}}
    return {"name": SECRET, "image": SECRET, "env": [{"name": "K", "value": SECRET}], "resources": resources, **more}


def pod(*containers, name="web", **spec):
    metadata = {"name": name, "annotations": {"token": SECRET}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": list(containers), **spec}}


def owner(kind, of, api="apps/v1"):
    return {"apiVersion": api, "kind": kind, "metadata": of["metadata"], "spec": {"template": {"spec": of["spec"]}}}


@pytest.fixture
def read(tmp_path):
    def shapes(content, target="reference", **settings):
        text = content if isinstance(content, str | bytes) else yaml.safe_dump_all(content)
        (file := tmp_path / "app.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        workloads, shapes.warnings = own_workloads.read([file], load_target(target, settings))
        return {each.name: each.containers for each in workloads}

    return shapes


@pytest.mark.parametrize(
    ("limits", "share"),
    [
        (HALF, Vgpu(8000, compute=50)),
        ({"nvidia.com/gpu": 2}, Vgpu(count=2)),
        ({"nvidia.com/gpumem": 3000}, Vgpu(3000)),
        ({"nvidia.com/gpucores": 1}, Vgpu(compute=1)),
        ({"nvidia.com/gpu": 2, "nvidia.com/gpumem-percentage": 2}, Vgpu(percent=2, count=2)),
        ({"nvidia.com/gpu": 1, "nvidia.com/gpucores": 0}, Vgpu()),
        ({"volcano.sh/vgpu-number": 1, "volcano.sh/vgpu-memory": 3000}, Vgpu(3000)),
        ({"aliyun.com/gpu-mem": 3}, Vgpu(3072)),
        ({"aws.amazon.com/neuroncore": 1}, NeuronCores(1)),
        ({"nvidia.com/mig-3g.71gb": 2}, Mig("3g.71gb", count=2)),
    ],
    ids=str,
)
def test_limits_become_a_share(read, limits, share):
    assert read([pod(container(limits))]) == {"pod-web": (Container(share),)}


def test_the_roles_and_the_order_of_the_containers_are_kept(read):
    early = [container(), container(HALF, restartPolicy="Always")]

    shapes = read([owner("Job", pod(container(), container(HALF), initContainers=early), "batch/v1")])

    half = Vgpu(8000, compute=50)
    assert shapes == {
        "job-web": (Container(role="init"), Container(half, role="sidecar"), Container(), Container(half))
    }


def test_manifests_are_read_as_users_keep_them(read):
    web, other = pod(container(HALF)), {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}
    helm = "".join(f"---\n# Source: app/{n}.yaml\n{yaml.safe_dump(each)}" for n, each in enumerate([other, web]))
    forms = [
        f"---\n# Source: app/empty.yaml\n{helm}",
        helm.replace("\n", "\r\n").encode("utf-16"),
        json.dumps({"apiVersion": "v1", "kind": "List", "items": [other, web]}, indent="\t"),
        [{"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": web["metadata"], "spec": web["spec"]}]}],
        [web, owner("Deployment", web), pod(container(), name="plain")],
    ]

    assert [read(form) for form in forms] == [{"pod-web": (Container(Vgpu(8000, compute=50)),)}] * len(forms)


def test_a_custom_resource_gives_each_of_its_pods(read):
    roles = {name: {"template": pod(container({"nvidia.com/gpu": n}))} for name, n in (("Master", 1), ("Worker", 2))}
    job = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "metadata": {"name": "Bert"}, "spec": {"s": roles}}

    assert read([job]) == {"pytorchjob-bert": (Container(Vgpu()),), "pytorchjob-bert--2": (Container(Vgpu(count=2)),)}


def test_the_targets_own_names_and_defaults_count(read):
    config = "nvidia: {resourceCountName: example.com/card, defaultMemory: 2000}"
    pods = [pod(container({"example.com/card": 1})), pod(container({"example.com/card": 2, "nvidia.com/gpumem": 9}))]

    shapes = read(pods, "hami", binary="true", version="v2.10.0", device_config=config)

    assert list(shapes.values()) == [(Container(Vgpu(2000)),), (Container(Vgpu(9, count=2)),)]


def test_a_resource_that_is_left_out_is_named(read):
    read([pod(container({**HALF, "rdma/hca": 1}))])

    assert read.warnings == ["--workload: rdma/hca is not honoured: it is no part of a share"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ([pod(container({"nvidia.com/gpu": "one"}))], "Pod web: spec.containers[0].resources.limits.nvidia.com/gpu"),
        ([pod(container({"nvidia.com/gpu": 0.5}))], "should be a whole quantity"),
        ([pod(container({"nvidia.com/gpu": "NaN"}))], "should be a whole quantity"),
        ([pod({"resources": [SECRET]})], "spec.containers[0].resources: should be a mapping"),
        ([pod(container({"nvidia.com/gpus": 1}))], "only for nvidia.com/gpus"),
        ([pod(container())], "no pod asks for a device"),
        ([pod(container({**HALF, "aws.amazon.com/neuron": 1}))], "cannot be in one share"),
        ([pod(container(HALF), container({"aws.amazon.com/neuron": 1}))], "a node has one family"),
        ([{**pod(container(HALF)), "apiVersion": "apps/v1", "kind": "Deployment"}], "spec.template.spec.containers"),
        ([{"replicas": 3}], "document 1: kind: is missing"),
        ([pod(container({"nvidia.com/gpumem": size})) for size in range(1, 22)], "the limit of 20"),
        ([], "no pod asks"),
    ],
)
def test_a_wrong_file_is_refused_with_its_field(suite, content, words):
    Path("app.yaml").write_text(yaml.safe_dump_all(content))

    said = suite.run("out", "--workload", "app.yaml")

    assert (said.status, "app.yaml" in said.stderr, words in said.stderr) == (2, True, True), said.stderr
    assert SECRET not in said.stderr


def test_each_shape_goes_through_the_lifecycle_cases_on_a_node_that_holds_it(suite):
    large = pod(container({"nvidia.com/gpu": 2, "nvidia.com/gpumem": 40000}), name="large")
    Path("app.yaml").write_text(yaml.safe_dump_all([pod(container(HALF)), large]))

    suite.run("out", "--workload", "app.yaml")

    results = report_in("out")["results"]
    assert {(r["workload"], r["hardware"]) for r in results} == {("pod-web", "t4"), ("pod-large", "2xl40s")}
    assert {"completed-pod-release", "restart-when-full"} <= {r["case"] for r in results}
    assert not any(r["case"] == "compute-limit" for r in results)
    assert not any(SECRET in path.read_text() for path in Path("out").rglob("*") if path.is_file())


def test_a_failure_with_a_workload_counts_and_can_be_run_again(suite):
    Path("app.yaml").write_text(yaml.safe_dump(pod(container(HALF))))

    assert suite.run("out", "--workload", "app.yaml", stories={CASE: starves}).status == 1
    suite.run("again", "--workload", "app.yaml", "--failed", "out")

    assert report_in("out")["families"]["vgpu"]["standing"] == "not conformant"
    assert [(r["case"], r["workload"]) for r in report_in("again")["results"]] == [("completed-pod-release", "pod-web")]


def test_a_hunt_gives_every_workload_its_turn(tmp_path):
    pods = [pod(container({"nvidia.com/gpumem": size}), name=f"p{size}") for size in (1, 2, 3)]
    (file := tmp_path / "app.yaml").write_text(yaml.safe_dump_all(pods))
    workloads, _ = own_workloads.read([file], load_target("reference", {}))

    assert {recipe.workload for recipe in islice(recipes(1, {"vgpu": []}, workloads), 6)} == set(workloads)
