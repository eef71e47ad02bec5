"""`--workload`, with no cluster."""

import json
from itertools import islice
from pathlib import Path

import pytest
import yaml
from written_runs import CASE, report_in, starves

from conformance import Container, Devices, Mig, NeuronCores, Vgpu
from conformance.running import own_workloads, selection
from conformance.running.options import Options
from conformance.search.generating import recipes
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


@pytest.mark.parametrize("sharing", ["time-slicing", "none"])
def test_a_gpu_of_a_plain_plugin_is_counted(read, sharing):
    shapes = read([pod(cards(1))], "nvidia", plugin="true", version="v0.18.0", sharing=sharing)

    assert shapes == {"pod-web": (Container(Devices(1)),)}


def test_a_resource_that_is_left_out_is_named(read):
    read([pod(container({**HALF, "rdma/hca": 1}))])

    said = "is run, but a part of it is not honoured: rdma/hca is no part of a share that the suite knows"
    assert read.warnings == [f"--workload app.yaml: Pod web {said}"]


def custom(kind, spec, **annotations):
    metadata = {"name": "x", "annotations": annotations}
    return {"apiVersion": "example.com/v1", "kind": kind, "metadata": metadata, "spec": spec}


def annotated(of, **notes):
    return {**of, "metadata": {**of["metadata"], "annotations": {k.replace("_", "-"): v for k, v in notes.items()}}}


def cards(count):
    return container({"nvidia.com/gpu": count})


def workflow(template, **parameters):
    arguments = {"parameters": [{"name": name, "value": value} for name, value in parameters.items()]}
    return custom("Workflow", {"arguments": arguments, "templates": [template]})


PLAIN, ONE, TWO = Container(), Container(Vgpu()), Container(Vgpu(count=2))
ASKS = {"resources": cards(2)["resources"]}
PATCH = "containers:\n- name: main\n  resources: {limits: {nvidia.com/gpu: {{inputs.parameters.gpus}} }}"
VOLUME = {"spec": {"resources": {"requests": {"storage": "1Gi"}}}}
CLAIM = pod({"resources": {"claims": [{"name": "gpu"}]}}, name="dra", resourceClaims=[{"name": "gpu"}])


@pytest.mark.parametrize(
    ("spec", "shapes"),
    [
        ({"predictor": {"model": ASKS}, "transformer": {"containers": [cards(1)]}}, [(TWO,), (ONE,)]),
        ({"predictor": {"pytorch": ASKS, "containers": [container()]}}, [(TWO, PLAIN)]),
        ({"predictor": {"model": ASKS, "workerSpec": {"containers": [cards(1)]}}}, [(TWO,), (ONE,)]),
        ({"workflowSpec": {"templates": [{"container": cards(1)}, {"script": cards(2)}]}}, [(ONE,), (TWO,)]),
        ({"templates": [{"container": {"image": "a"}, "sidecars": [cards(1)]}]}, [(PLAIN, ONE)]),
        ({"templates": [{"script": ASKS, "initContainers": [container()]}]}, [(Container(role="init"), TWO)]),
        (
            {"templates": [{"containerSet": {"containers": [cards(1), cards(2)]}, "sidecars": [{}]}]},
            [(ONE, TWO, PLAIN)],
        ),
        ({"steps": [{"computeResources": ASKS["resources"]}, {"image": "a"}]}, [(TWO, PLAIN)]),
        ({"stepTemplate": ASKS, "steps": [{"image": "a"}, cards(1)]}, [(TWO, ONE)]),
        ({"trainer": {"resourcesPerNode": ASKS["resources"]}}, [(TWO,)]),
        ({"driver": cards(1), "executor": cards(2)}, [(ONE,), (TWO,)]),
        ({"containers": [cards(1)], "resources": {"limits": {"cpu": 1}}, "volumeClaimTemplate": VOLUME}, [(ONE,)]),
    ],
)
def test_the_pods_of_a_custom_resource_are_found_by_how_it_is_built(read, spec, shapes):
    assert (list(read([custom("Any", spec)]).values()), read.warnings) == (shapes, [])


@pytest.mark.parametrize(
    "template",
    [
        {"container": cards("{{workflow.parameters.gpus}}")},
        {"container": cards(1), "podSpecPatch": PATCH},
        {"resource": {"manifest": yaml.safe_dump(owner("Job", pod(cards("{{workflow.parameters.gpus}}"))))}},
    ],
)
def test_a_workflows_parameters_patches_and_manifests_are_read(read, template):
    assert (read([workflow(template, gpus="2")]), read.warnings) == ({"workflow-x": (TWO,)}, [])


@pytest.mark.parametrize(
    ("obj", "shape"),
    [
        (annotated(pod(container(), container()), gpu_fraction="0.29"), (Container(Vgpu(percent=29)), PLAIN)),
        (annotated(pod({}), gpu_memory="2000", gpu_fraction_num_devices="2"), (Container(Vgpu(2000, count=2)),)),
        (
            annotated(pod({"name": "a"}, {"name": "b"}), gpu_memory="9", gpu_fraction_container_name="b"),
            (PLAIN, Container(Vgpu(9))),
        ),
        (custom("RayCluster", {"template": annotated(pod({}), gpu_memory="9")}), (Container(Vgpu(9)),)),
        (custom("InferenceService", {"predictor": {"model": {}}}, **{"gpu-memory": "9"}), (Container(Vgpu(9)),)),
    ],
)
def test_kais_annotations_become_a_share(read, obj, shape):
    assert list(read([obj]).values()) == [shape]


@pytest.mark.parametrize(
    ("other", "name", "reason"),
    [
        (CLAIM, "Pod dra is not honoured", "a DRA claim"),
        (pod(container({"amd.com/gpu": 1}), name="amd"), "Pod amd is not honoured", "amd.com/gpu"),
        (pod(container(HALF), name="twin"), "Pod twin", "has the shape of pod-web"),
        (pod(container(), name="plain"), "Pod plain", "no request for a device was found"),
        (
            custom("SparkApplication", {"gpu": {"quantity": 1}}),
            "SparkApplication x",
            "no request for a device was found",
        ),
        (annotated(owner("Deployment", pod({})), gpu_fraction="0.5"), "Deployment web", "no request for a device"),
        (workflow({"container": cards("{{workflow.parameters.gpus}}")}, gpus=SECRET), "Workflow x", "is a variable"),
        (
            workflow({"inputs": {"parameters": [{"name": "gpus", "value": 1}]}, "podSpecPatch": PATCH}, gpus=2),
            "x",
            "variable",
        ),
        ({"kind": "ConfigMap", "data": {"job": yaml.safe_dump(pod(cards(1)))}}, "(data.job)", "inside a string"),
        (annotated(pod(cards(1), name="t4"), **{"nvidia.com/use-gputype": SECRET}), "Pod t4 is run", "use-gputype"),
    ],
)
def test_what_is_not_run_as_written_is_named_with_its_reason(read, other, name, reason):
    read([pod(container(HALF)), other])

    [warning] = read.warnings
    assert (name in warning, reason in warning, SECRET in warning) == (True, True, False), warning


@pytest.mark.parametrize(
    ("limits", "options", "reason"),
    [
        ({"nvidia.com/mig-1g.6gb": 1}, {"family": ("vgpu",)}, "it is of the family mig, and this run has vgpu"),
        ({"aws.amazon.com/neuron": 1}, {"hardware": ("t4",)}, "it is of the family neuron, and this run has vgpu"),
        ({"nvidia.com/gpu": 2}, {"hardware": ("t4",), "case": ("completed-pod-release",)}, "does not fit on"),
        ({"nvidia.com/gpumem": "8Gi"}, {}, "(8589934592 MiB of 1 card) fits on no bundled node"),
        ({"nvidia.com/gpu": 1}, {"case": ("compute-limit",)}, "only the lifecycle cases take your pods"),
        (
            {"nvidia.com/gpumem-percentage": 5},
            {"target": "stock"},
            "stock does not claim the feature memory-percentage",
        ),
        ({"aws.amazon.com/neuroncore": 1}, {"target": "stock"}, "a plain plugin knows neither cores nor neighbours"),
    ],
)
def test_a_shape_that_the_run_cannot_judge_is_named_before_it_starts(tmp_path, limits, options, reason):
    (file := tmp_path / "app.yaml").write_text(yaml.safe_dump(pod(container(limits))))

    [warning] = selection.target_of(Options(workload=(file,), **options)).warnings

    assert (warning.startswith("--workload app.yaml: Pod web is not honoured"), reason in warning) == (True, True), (
        warning
    )


def test_a_pod_that_the_dialect_cannot_write_is_named(tmp_path):
    (file := tmp_path / "app.yaml").write_text(yaml.safe_dump(pod(cards(1), container())))
    target = {"schema_version": 1, "name": "own", "dialect": "koordinator", "families": ["vgpu"]}
    target["identity"] = {"organization": "Example", "project": "own", "version": "1.0"}
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(target))

    [warning] = selection.target_of(Options(target=str(tmp_path / "own.yaml"), workload=(file,))).warnings

    assert "Pod web is not honoured: Koordinator gives a share to a whole pod" in warning


def test_each_pod_is_run_or_is_named_on_the_terminal_and_in_the_report(suite):
    pods = [
        custom("InferenceService", {"predictor": {"model": ASKS}}),
        workflow({"container": cards(4)}),
        annotated(pod({}, name="kai"), gpu_fraction="0.5"),
        CLAIM,
        pod(container({"nvidia.com/mig-1g.6gb": 1}), name="mig"),
    ]
    Path("app.yaml").write_text(yaml.safe_dump_all(pods))

    said = suite.run("out", "--workload", "app.yaml", "--family", "vgpu", "--case", "completed-pod-release")

    assert {r["workload"] for r in report_in("out")["results"]} == {"inferenceservice-x", "workflow-x", "pod-kai"}
    for text in (said.stderr, Path("out/report.html").read_text(), Path("out/summary.md").read_text()):
        assert "Pod dra is not honoured: it has a DRA claim" in text
        assert "Pod mig is not honoured: it is of the family mig" in text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ([pod(container({"nvidia.com/gpu": "one"}))], "Pod web: spec.containers[0].resources.limits.nvidia.com/gpu"),
        ([pod(container({"nvidia.com/gpu": 0.5}))], "should be a whole quantity"),
        ([pod(container({"nvidia.com/gpu": "NaN"}))], "should be a whole quantity"),
        ([pod({"resources": [SECRET]})], "spec.containers[0].resources: should be a mapping"),
        ([pod(container({"nvidia.com/gpus": 1}))], "nvidia.com/gpus is no part of a share"),
        ([CLAIM], "Pod dra: it has a DRA claim"),
        ([annotated(pod({}), gpu_fraction="1.5")], "Pod web: annotations: gpu-fraction: should be a number between"),
        ([annotated(pod({}), gpu_memory="2Gi")], "gpu-memory: should be a whole number"),
        ([annotated(pod(cards(1)), gpu_memory="9")], "and so do the container's limits"),
        ([annotated(pod(container()), gpu_memory="9", gpu_fraction_container_name="b")], "that the pod lacks"),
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


def test_a_hunt_names_the_shapes_that_it_did_not_reach_and_keeps_the_last_run(suite, monkeypatch):
    Path("app.yaml").write_text(yaml.safe_dump(pod(container(HALF))))
    suite.run(None, "--case", CASE)
    earlier = Path("reports/latest").resolve()
    monkeypatch.setattr("conformance.cli.hunt._hunt", lambda *_: None)

    said = suite("hunt", "--workload=app.yaml")

    (warning,) = report_in("reports/latest")["target"]["warnings"]
    assert (warning in said.stderr, "not honoured for pod-web" in warning) == (True, True)
    assert report_in(earlier)["results"]
