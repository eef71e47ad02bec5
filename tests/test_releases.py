"""Where Kubernetes and etcd come from. The official hosts are a server of our own, and conda-forge is a table."""

import gzip
import hashlib
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from test_images import tar

from conformance.backends import binaries
from conformance.backends.binaries import conda_forge
from conformance.model.errors import HarnessError, UsageError

SERVERS = binaries.KUBERNETES_PROGRAMS[1:]
KUBELET = "/k8s/v1.35.2/bin/linux/arm64/kubelet"


def script(says):
    return f"#!/bin/sh\necho {says}\n".encode()


def put(folder, names, says):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).write_bytes(script(says))
        (folder / name).chmod(0o755)


def versions(version):
    programs = binaries.kubernetes(version)
    return [subprocess.check_output([programs[name]], text=True).strip() for name in ("kubelet", "etcd")]


def published():
    files = {"/k8s/stable-1.35.txt": b"v1.35.2\n"}
    for version in ("1.33.1", "1.35.2"):
        for name in SERVERS:
            path, content = f"/k8s/v{version}/bin/linux/arm64/{name}", script(f"official v{version}")
            files |= {path: content, f"{path}.sha256": hashlib.sha256(content).hexdigest().encode()}
    stem = "etcd-v3.6.8-linux-arm64"
    archive = gzip.compress(tar({f"{stem}/etcd": script("official 3.6.8"), "../stray": b""}))
    sums = f"{'0' * 64}  etcd-v3.6.8-linux-amd64.tar.gz\n{hashlib.sha256(archive).hexdigest()}  {stem}.tar.gz\n"
    return files | {f"/etcd/v3.6.8/{stem}.tar.gz": archive, "/etcd/v3.6.8/SHA256SUMS": sums.encode()}


@pytest.fixture(autouse=True)
def hosts(tmp_path, monkeypatch):
    state = SimpleNamespace(files=published(), asked=[], installed=[], cut=[], offline=False)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            if (content := state.files.get(self.path)) is None:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return self.wfile.write(content[:5] if state.cut[-1:] == [self.path] and state.cut.pop() else content)

        def log_message(self, *_):
            pass

    def find(spec):
        if state.offline:
            raise HarnessError("offline")
        has = {"kubernetes-server=1.34": "1.34.3", "kubernetes-server==1.34.3": "1.34.3", "etcd": "3.4.16"}
        name = SimpleNamespace(normalized=spec.partition("=")[0])
        return [SimpleNamespace(name=name, version=has[spec])] if spec in has else []

    def install(records, prefix):
        state.installed.append(version := records[0].version)
        put(prefix / "bin", ["etcd"] if records[0].name.normalized == "etcd" else SERVERS, f"conda v{version}")

    monkeypatch.setattr(conda_forge, "find", find)
    monkeypatch.setattr(conda_forge, "install", install)
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        root = f"http://me:hunter2@127.0.0.1:{server.server_port}"
        mirrors = {"CONFORMANCE_KUBERNETES_MIRROR": f"{root}/k8s/", "CONFORMANCE_ETCD_MIRROR": f"{root}/etcd"}
        for name, value in {**mirrors, "CONFORMANCE_CACHE": str(tmp_path / "cache"), "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
        yield state
        server.shutdown()


@pytest.mark.parametrize("order", [("1.34", "1.34.3"), ("v1.34.3", "1.34")])
def test_conda_forge_comes_first_and_both_names_share_one_download(hosts, order):
    assert [versions(name) for name in order] == [["conda v1.34.3", "conda v3.4.16"]] * 2
    assert (hosts.installed, hosts.asked) == (["1.34.3", "3.4.16"], [])


def test_a_newer_version_is_official_with_a_newer_etcd_and_then_works_offline(hosts, capsys):
    assert versions("1.35") == ["official v1.35.2", "official 3.6.8"]
    assert "hunter2" not in capsys.readouterr().err
    assert not list(binaries.cache_dir().rglob("stray"))
    hosts.offline, hosts.files = True, {}
    assert versions("1.35") == versions("1.35.2") == ["official v1.35.2", "official 3.6.8"]


def test_offline_a_minor_version_takes_the_patch_at_hand(hosts):
    assert versions("1.33.1") == ["official v1.33.1", "conda v3.4.16"]
    hosts.offline = True
    assert versions("1.33")[0] == "official v1.33.1"
    with pytest.raises(HarnessError, match="offline"):
        binaries.kubernetes("1.32")


def test_a_folder_with_no_etcd_gets_the_one_that_its_version_wants(tmp_path):
    put(tmp_path / "bin", SERVERS, "Kubernetes v1.36.0")
    assert versions(str(tmp_path / "bin"))[1] == "official 3.6.8"
    (tmp_path / "bin" / "kubelet").chmod(0o644)
    with pytest.raises(UsageError, match=r"lacks etcd, kubelet; .*chmod \+x"):
        binaries.kubernetes(str(tmp_path / "bin"))


@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        (KUBELET, script("tampered"), "kubelet: its SHA-256 is .*, and the release says"),
        ("/etcd/v3.6.8/etcd-v3.6.8-linux-arm64.tar.gz", b"", "tar.gz: its SHA-256 is"),
        (f"{KUBELET}.sha256", b"<html>Sign in</html>", "it has no SHA-256 for kubelet"),
        ("/k8s/stable-1.35.txt", b"v1.35.2/../..", "expected a version such as v1.35.0"),
    ],
)
def test_what_does_not_match_is_never_kept_and_the_next_run_heals(hosts, path, content, said):
    hosts.files[path] = content
    with pytest.raises(HarnessError, match=said) as refusal:
        binaries.kubernetes("1.35")
    assert "hunter2" not in str(refusal.value)
    assert content not in [file.read_bytes() for file in binaries.cache_dir().glob("*/bin/*")]

    hosts.files = published()
    assert versions("1.35") == ["official v1.35.2", "official 3.6.8"]


def test_a_download_that_breaks_off_is_tried_three_times(hosts):
    hosts.cut = [KUBELET] * 4
    with pytest.raises(HarnessError, match=r"cannot fetch .*kubelet"):
        binaries.kubernetes("1.35.2")
    assert versions("1.35.2")[0] == "official v1.35.2"
    assert hosts.asked.count(KUBELET) == 5


@pytest.mark.parametrize("version", ["1.99", "1.35.99"])
def test_a_version_that_nobody_has(version):
    with pytest.raises(UsageError, match=f"conda-forge lacks this release, and there is no .*{version}"):
        binaries.kubernetes(version)
