"""`--chart` and `--values`, through the real Helm, on a small chart of our own that runs HAMi's programs."""

import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml

from conformance.backends import binaries
from conformance.dialects.hami.chart import settings_from_chart
from conformance.model.errors import UsageError
from conformance.targets.spec.loading import load_target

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
webhooks: [{name: hook, failurePolicy: {{ required "a policy is needed" .Values.hook.policy }} }]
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
    target = load("replicas: 3\nhook: {enabled: true, policy: Fail}", "hook: {polcy: Fail}\nflags: [--profiling]")

    assert target.warnings == (
        "values,0.yaml: replicas is not honoured: it changes nothing that this run takes from the chart",
        "values,1.yaml: hook.polcy is not honoured: it changes nothing in what the chart renders",
        "values,1.yaml: flags is not honoured: it changes nothing that this run takes from the chart",
    )


def test_a_setting_beats_a_value_which_is_then_listed(load):
    target = load("hook: {policy: Fail}", webhook_policy="Ignore")

    assert target.settings["webhook_policy"] == "Ignore"
    assert ["hook.policy is not honoured" in warning for warning in target.warnings] == [True]


def test_what_our_nodes_cannot_follow_is_put_back_with_a_warning(load):
    target = load(
        "nvidia: {resourceCountName: example.com/gpu, deviceMemoryScaling: 1.5}\n"
        "flags: [--node-label-selector=gpu=on]\nhook: {enabled: false}"
    )

    nvidia = yaml.safe_load(target.settings["device_config"])["nvidia"]
    assert (nvidia["resourceCountName"], nvidia["deviceMemoryScaling"]) == ("nvidia.com/gpu", 1)
    assert not any("selector" in flag for flag in target.settings["flags"])
    words = ["--node-label-selector=gpu=on", "example.com/gpu", "deviceMemoryScaling: 1.5", "webhook is disabled"]
    assert [word in warning for word, warning in zip(words, target.warnings, strict=True)] == [True] * 4


def test_a_chart_of_v2_4_has_flags_where_later_ones_have_a_file():
    def runs(kind, *command):
        return {"kind": kind, "spec": {"template": {"spec": {"containers": [{"command": command}]}}}}

    resolution = settings_from_chart(
        [
            runs("Deployment", "scheduler", "--resource-name=example.com/gpu", "-v=4"),
            runs("DaemonSet", "nvidia-device-plugin", "--device-split-count=3", "--mig-strategy=mixed"),
            {"kind": "MutatingWebhookConfiguration", "webhooks": [{}]},
            {"kind": "ConfigMap", "data": {"config.json": '{"nodeconfig": [{"name": "n", "operatingmode": "mig"}]}'}},
        ]
    )

    flags = ["--resource-name=nvidia.com/gpu", "-v=4"]
    assert resolution.settings == {"flags": flags, "split_count": "3", "webhook_policy": "Fail"}
    words = ["--resource-name=example.com/gpu", "--mig-strategy=mixed", "operatingmode mig of node n"]
    assert [word in warning for word, warning in zip(words, resolution.warnings, strict=True)] == [True] * 3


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
        ("small", "nvidia: {deviceSplitCount: many}", "deviceSplitCount: expected a whole number above 0, not 'many'"),
        ("small", "hook: {policy: Retry}", "webhook.failure_policy: 'Retry' is not valid"),
    ],
)
def test_a_mistake_is_named(load, chart, values, said):
    with pytest.raises(UsageError, match=said):
        load(values, chart=chart)


def test_another_products_chart_is_refused(load):
    Path("small/templates/all.yaml").write_text("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n")
    with pytest.raises(UsageError, match="is this HAMi's chart"):
        load()
