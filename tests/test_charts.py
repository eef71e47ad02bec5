"""`--chart` and `--values`, through the real Helm, on a small chart of our own that runs HAMi's programs."""

import json
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml

from conformance import Vgpu
from conformance.backends import binaries
from conformance.catalogue.manifest import numbered
from conformance.dialects.api import Context
from conformance.dialects.hami.chart import settings_from_chart
from conformance.files import bundled
from conformance.model.errors import UsageError
from conformance.report.certify.status import summarize
from conformance.report.model import TargetSummary
from conformance.targets.spec.loading import load_target
from conformance.targets.wiring import labels_meeting

CHART = {
    "Chart.yaml": "apiVersion: v2\nname: small\nversion: 1.0.0\n",
    "values.yaml": "replicas: 1\nhook: {enabled: true, policy: Ignore}\nnvidia: {deviceSplitCount: 10}\nflags: []\n",
    "templates/all.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: scheduler}
spec:
  replicas: {{ .Values.replicas }}
  template:
    spec:
      containers:
        - name: extender
          command: [scheduler, "--http_bind=0.0.0.0:443", --scheduler-name=small, --leader-elect=true, --debug]
          args: {{ toJson .Values.flags }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: devices}
data:
  device-config.yaml: |
    # for {{ .Capabilities.KubeVersion.Minor }}
    nvidia: {{ toJson .Values.nvidia }}
{{- if .Values.hook.enabled }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: hook}
webhooks: [{name: hook, failurePolicy: {{ required "a policy is needed" .Values.hook.policy }},
            namespaceSelector: {{ toJson .Values.hook.namespaces }} }]
{{- end }}
""",
}
INSTALLED = """\
schema_version: 1
name: installed
identity: {organization: Example, project: installed, version: 1}
dialect: stock
families: [vgpu]
pods: {helm: {chart: small}}
"""


@pytest.fixture(autouse=True)
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(binaries.tool("helm").parent), prepend=":")
    monkeypatch.chdir(tmp_path)
    for name, text in CHART.items():
        Path("small", name).parent.mkdir(parents=True, exist_ok=True)
        Path("small", name).write_text(text)

    def loaded(*values, chart="small", target="hami", kubernetes="", **settings):
        files = [tmp_path / f"values,{number}.yaml" for number in range(len(values))]
        for file, text in zip(files, values, strict=True):
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
        given = {"binary": "true", "version": "v2.10.0", **settings} if target == "hami" else settings
        return load_target(target, given, chart=chart, values=files, kubernetes=kubernetes)

    return loaded


def test_values_reach_the_settings_and_the_later_file_wins(load):
    first = "hook: {policy: Fail}\nnvidia: {deviceSplitCount: 5}\nflags: [--kube-qps, '50', --cert_file, /tls/crt]"

    target = load(first, "nvidia: {deviceSplitCount: 3}", kubernetes="1.31")

    assert [target.settings[name] for name in ("webhook_policy", "split_count", "scheduler_name")] == [
        "Fail",
        "3",
        "small",
    ]
    assert target.settings["flags"] == ["--debug", "--kube-qps=50", "--device-config-file=device-config.yaml"]
    assert target.settings["device_config"].startswith("# for 31\n")
    assert target.warnings == ()


def test_each_value_that_is_not_honoured_is_listed(load):
    target = load("hook: {enabled: true, policy: Fail}", "hook: {polcy: Fail}\nflags: [--profiling]")

    assert target.warnings == (
        "values,1.yaml: hook.polcy is not honoured: it changes nothing in what the chart renders",
        "values,1.yaml: flags is not honoured: it changes nothing that this run takes from the chart",
    )


def test_a_setting_beats_a_value_which_is_then_listed(load):
    target = load("hook: {policy: Fail}", webhook_policy="Ignore")

    assert target.settings["webhook_policy"] == "Ignore"
    assert ["hook.policy is not honoured" in warning for warning in target.warnings] == [True]


def dialect_of(target):
    return target.dialect("vgpu")(Context(api=None, settings=target.settings, pods_on=list, guessed=print))


def test_a_value_reaches_the_scheduler_the_pods_and_the_audit(load):
    target = load(
        "nvidia: {resourceCountName: example.com/gpu, deviceMemoryScaling: 1.5, deviceCoreScaling: 2}\n"
        "flags: [--node-label-selector=gpu=on]\nreplicas: 2"
    )

    dialect, t4 = dialect_of(target), bundled.hardware("t4")
    offered = dialect.offered(t4, "node-a")
    assert yaml.safe_load(target.settings["device_config"])["nvidia"]["resourceCountName"] == "example.com/gpu"
    assert "example.com/gpu" in target.settings["resources"]
    assert dialect.limits(Vgpu(1000), t4) == {"example.com/gpu": 1, "nvidia.com/gpumem": 1000}
    assert (offered.memory, offered.compute) == (23040, 200)
    assert (target.node_labels, target.settings["replicas"], target.warnings) == ({"gpu": "on"}, "2", ())


def test_the_trials_namespaces_meet_the_webhooks_selector(load):
    terms = "[{key: tier, operator: In, values: [a, b]}, {key: skip, operator: DoesNotExist}]"

    target = load(f"hook: {{namespaces: {{matchLabels: {{gpu: 'yes'}}, matchExpressions: {terms}}}}}")

    assert (labels_meeting(target.namespace_selector), target.warnings) == ({"gpu": "yes", "tier": "a"}, ())
    by_name = load("hook: {namespaces: {matchLabels: {kubernetes.io/metadata.name: ml}}}")
    assert labels_meeting(by_name.namespace_selector) == {}
    assert "a trial names its namespaces" in by_name.warnings[0]


def test_a_nodes_own_settings_hold_for_that_node_alone(load):
    entry = {"name": "gpu-7", "devicememoryscaling": 2, "devicesplitcount": 4, "filterdevices": {"index": [0]}}
    dialect = dialect_of(load(node_config=json.dumps({"nodeconfig": [entry]})))

    def offered(node):
        hardware = dialect.offered(dialect.configure_node(bundled.hardware("2xl4", node), node), node)
        return hardware.memory, hardware.split, [card.index for card in hardware.devices]

    assert (offered("node-a"), offered("node-b")) == ((46068, 4, [1]), (23034, 10, [0, 1]))


def test_what_our_pods_cannot_follow_is_put_back_and_named_in_the_verdict(load):
    target = load("nvidia: {memoryFactor: 1024}\nhook: {enabled: false}")

    assert yaml.safe_load(target.settings["device_config"])["nvidia"]["memoryFactor"] == 1
    words = ["memoryFactor: 1024", "webhook is disabled"]
    assert [word in warning for word, warning in zip(words, target.warnings, strict=True)] == [True] * 2
    named = dict.fromkeys(("name", "organization", "project", "version"), "x")
    summary = TargetSummary(**named, claimed_by="suite", features={}, not_honoured=len(target.warnings))
    assert "2 of the given settings not honoured" in summarize("vgpu", [], numbered(), summary, {}).conclusion


def test_a_value_that_hami_would_choke_on_is_refused_with_its_file(load):
    with pytest.raises(UsageError, match=r"values,0\.yaml.*deviceMemoryScaling: should be"):
        load("nvidia: {deviceMemoryScaling: lots}", "replicas: 2")


def test_a_chart_of_v2_4_has_flags_where_later_ones_have_a_file():
    def runs(kind, *command):
        return {"kind": kind, "spec": {"template": {"spec": {"containers": [{"command": command}]}}}}

    objects = [
        runs("Deployment", "scheduler", "--resource-name=example.com/gpu", "-v=4"),
        runs("DaemonSet", "nvidia-device-plugin", "--device-split-count=3", "--mig-strategy=mixed"),
        {"kind": "MutatingWebhookConfiguration", "webhooks": [{}]},
    ]

    resolution = settings_from_chart(objects, {"resources": []})

    assert resolution.settings["flags"] == ["--resource-name=example.com/gpu", "-v=4"]
    assert (resolution.settings["split_count"], resolution.settings["webhook_policy"]) == ("3", "Fail")
    assert ["--mig-strategy=mixed" in warning for warning in resolution.warnings] == [True]
    # A target file of an earlier release names the resources itself, and so cannot follow.
    assert settings_from_chart(objects, {}).settings["flags"][0] == "--resource-name=nvidia.com/gpu"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_values_as_windows_saves_them(load, encoding):
    assert load("hook:\r\n  policy: Fail\r\n".encode(encoding)).settings["webhook_policy"] == "Fail"


def test_a_chart_from_a_server_is_fetched_once_and_leaves_nothing(load, tmp_path, monkeypatch):
    with tarfile.open("small-1.0.0.tgz", "w:gz") as archive:
        archive.add("small")
    (home := tmp_path / "home").mkdir()
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(home))
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        target = load("hook: {policy: Fail}", chart=f"http://127.0.0.1:{server.server_port}/small-1.0.0.tgz")
        server.shutdown()

    assert target.settings["webhook_policy"] == "Fail"
    assert requests == ["/small-1.0.0.tgz"]
    assert list(home.iterdir()) == []


def test_a_dialect_that_reads_no_chart_says_so(load):
    assert "reads nothing from a chart" in load(target="stock").warnings[0]


@pytest.mark.parametrize("chart", ["", "small"])
def test_a_chart_that_is_installed_honours_every_value(load, chart):
    Path("installed.yaml").write_text(INSTALLED)

    target = load("replicas: 3", chart=chart, target="installed.yaml")

    assert (len(target.values), target.warnings) == (1, ())


@pytest.mark.parametrize(
    ("chart", "values", "said"),
    [
        ("", "a: 1", "values need a chart.*pass --chart"),
        ("hami-charts/hami", "", "--chart hami-charts/hami: there is no such folder or archive.*helm pull"),
        ("small/templates", "", "--chart small/templates: helm said: .*Chart.yaml"),
        ("small", "hook: {policy: null}", "(?s)--chart small: helm said: .*a policy is needed"),
        ("small", "a: [", "values,0.yaml: line 1: not valid YAML"),
        ("small", "- a", "values,0.yaml: expected a mapping"),
        ("small", "nvidia: {deviceSplitCount: many}", "values,0.yaml: .*deviceSplitCount: .*integer, not 'many'"),
        ("small", "hook: {policy: Retry}", "values,0.yaml: .*webhook.failure_policy: 'Retry' is not valid"),
    ],
)
def test_a_mistake_is_named(load, chart, values, said):
    with pytest.raises(UsageError, match=said):
        load(values, chart=chart)


def test_another_products_chart_is_refused(load):
    Path("small/templates/all.yaml").write_text("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n")
    with pytest.raises(UsageError, match="is this HAMi's chart"):
        load()
