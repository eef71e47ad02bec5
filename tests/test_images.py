"""`--set image=`: a program comes out of a registry or a saved image, as a container would see it."""

import gzip
import hashlib
import io
import json
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from test_loader import for_a_newer_glibc

from conformance.backends import binaries
from conformance.model.errors import HarnessError, UsageError
from conformance.process import host
from conformance.process.ports import free_port, listening
from conformance.process.waiting import poll
from conformance.targets.artifacts.layers import zstd
from conformance.targets.spec.loading import load_target

TARGET = """\
schema_version: 1
name: boxed
identity: {organization: Example, project: boxed, version: "1"}
dialect: stock
families: [vgpu]
settings:
  binary: {type: program, in_image: {setting: image, paths: [/bin/scheduler, /opt/scheduler]}}
  image: {type: image, default: ""}
"""
OURS = host.architecture()


def symlink(to):
    return tarfile.SYMTYPE, to


def hard_link(to):
    return tarfile.LNKTYPE, to


def tar(entries):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in entries.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size, member.mode = len(content), 0o4755
                archive.addfile(member, io.BytesIO(content))
            else:
                member.type, member.linkname = content
                archive.addfile(member)
    return buffer.getvalue()


def sha(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def config(layers, architecture=OURS):
    rootfs = {"type": "layers", "diff_ids": [sha(tar(layer)) for layer in layers]}
    return json.dumps({"os": "linux", "architecture": architecture, "rootfs": rootfs}).encode()


def docker_save(*layers, architecture=OURS, copies=1, compress=bytes):
    blobs = {f"{number}/layer.tar": compress(tar(layer)) for number, layer in enumerate(layers)}
    manifest = [{"Config": "config.json", "Layers": list(blobs)}] * copies
    return tar({**blobs, "config.json": config(layers, architecture), "manifest.json": json.dumps(manifest).encode()})


def oci_layout(**by_architecture):
    """The files of a layout whose one entry is an index, with an image of one layer for each architecture."""
    files = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}

    def blob(kind, content, **more):
        files["blobs/" + sha(content).replace(":", "/")] = content
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": sha(content), "size": len(content), **more}

    def document(kind, body, **more):
        whole = {"schemaVersion": 2, "mediaType": f"application/vnd.oci.image.{kind}", **body}
        return blob(kind, json.dumps(whole).encode(), **more)

    manifests = []
    for architecture, layer in by_architecture.items():
        body = {
            "config": blob("config.v1+json", config([layer], architecture)),
            "layers": [blob("layer.v1.tar+gzip", gzip.compress(tar(layer)))],
        }
        manifests.append(document("manifest.v1+json", body, platform={"os": "linux", "architecture": architecture}))
    index = document("index.v1+json", {"manifests": manifests})
    return files | {"index.json": json.dumps({"schemaVersion": 2, "manifests": [index]}).encode()}


def unpacked(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def crane():
    return binaries.tool("crane")


@pytest.fixture(autouse=True)
def load(tmp_path, monkeypatch, crane):
    monkeypatch.setenv("PATH", str(crane.parent), prepend=":")
    monkeypatch.setenv("CONFORMANCE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "no-credentials"))
    monkeypatch.chdir(tmp_path)
    Path("boxed.yaml").write_text(TARGET)
    return lambda **settings: load_target("boxed.yaml", settings)


@pytest.fixture
def registry(crane):
    port = free_port()
    with subprocess.Popen([crane, "registry", "serve", f"--address=127.0.0.1:{port}"], stderr=subprocess.DEVNULL) as it:
        try:
            poll(lambda: listening("127.0.0.1", port), seconds=30, what="the registry")
            it.address = f"127.0.0.1:{port}"
            yield it
        finally:
            it.kill()


def push(crane, path, reference):
    said = subprocess.run([crane, "push", path, reference], capture_output=True, text=True, check=True)
    return said.stdout.strip().partition("@")[2]


def program(target):
    return Path(target.settings["binary"]).read_bytes()


def saved(content):
    Path("image.tar").write_bytes(content)
    return "image.tar"


def test_a_program_from_a_registry_runs_and_its_digest_is_recorded(load, crane, registry):
    script = b"#!/bin/sh\necho first\n"
    digest = push(crane, saved(docker_save({"opt/scheduler": script})), f"{registry.address}/boxed:latest")

    target = load(image=f"{registry.address}/boxed:latest")

    assert subprocess.run([target.settings["binary"]], capture_output=True, check=True).stdout == b"first\n"
    assert target.artifacts == {"image": digest, "binary": sha(script)}


def test_a_moved_tag_is_followed_and_a_digest_needs_no_registry_twice(load, crane, registry):
    reference = f"{registry.address}/boxed:latest"
    first = push(crane, saved(docker_save({"opt/scheduler": b"first"})), reference)
    assert program(load(image=reference)) == b"first"
    push(crane, saved(docker_save({"opt/scheduler": b"second"})), reference)
    assert program(load(image=reference)) == b"second"

    registry.kill()
    registry.wait()

    assert program(load(image=f"{registry.address}/boxed@{first}")) == b"first"


def test_this_machines_image_is_pulled_from_an_index_by_runs_side_by_side(load, crane, registry, tmp_path):
    layout = oci_layout(s390x={"bin/scheduler": b"theirs"}, **{OURS: {"bin/scheduler": b"ours"}})
    digest = push(crane, unpacked(layout, tmp_path / "layout"), f"{registry.address}/boxed:both")

    with ThreadPoolExecutor(3) as pool:
        targets = list(pool.map(lambda _: load(image=f"{registry.address}/boxed:both"), range(3)))

    assert {(program(target), target.artifacts["image"]) for target in targets} == {(b"ours", digest)}


def test_a_tag_that_the_registry_lacks_is_the_users_mistake(load, registry):
    with pytest.raises(UsageError, match=r"(?s)boxed.yaml: settings.image: .*boxed:nope: crane said: .*UNKNOWN"):
        load(image=f"{registry.address}/boxed:nope")


@pytest.mark.parametrize("form", ["docker", "docker-gzip", "oci-archive", "oci-folder"])
def test_each_form_of_saved_image(load, tmp_path, form):
    layer = {"bin/scheduler": b"ours"}
    layout = oci_layout(s390x={"bin/scheduler": b"theirs"}, **{OURS: layer})
    image = {
        "docker": lambda: saved(docker_save(layer)),
        "docker-gzip": lambda: saved(gzip.compress(docker_save(layer))),
        "oci-archive": lambda: saved(tar({f"./{name}": content for name, content in layout.items()})),
        "oci-folder": lambda: unpacked(layout, tmp_path / "layout").name,
    }[form]()

    target = load(image=image)

    assert program(target) == b"ours"
    assert target.artifacts["image"] == sha(config([layer]))
    assert Path(target.settings["binary"]).stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize(
    "layers",
    [
        pytest.param([{"bin/scheduler": b"old"}, {"./bin/scheduler": b"right"}], id="replaced"),
        pytest.param([{"bin/scheduler": b"right", "opt/scheduler": b"second"}], id="first-path"),
        pytest.param([{"bin/scheduler": b"old", "opt/scheduler": b"right"}, {"bin/.wh.scheduler": b""}], id="removed"),
        pytest.param([{"bin/scheduler": b"old", "opt/scheduler": b"right"}, {"bin/.wh..wh..opq": b""}], id="opaque"),
        pytest.param([{"bin/other": b""}, {"bin/scheduler": b"right", "bin/.wh..wh..opq": b""}], id="opaque-last"),
        pytest.param([{"bin/scheduler": symlink("/app/all"), "app/all": b"right"}], id="absolute-link"),
        pytest.param([{"bin": symlink("usr/bin"), "usr/bin/scheduler": b"right"}], id="linked-folder"),
        pytest.param([{"bin/scheduler": symlink("../../../../app"), "app": b"right"}], id="link-above-the-root"),
        pytest.param([{"app": b"right", "bin/scheduler": hard_link("app")}, {"app": b"new"}], id="hard-link"),
    ],
)
def test_the_program_is_the_one_that_a_container_would_run(load, layers):
    assert program(load(image=saved(docker_save(*layers)))) == b"right"


@pytest.mark.parametrize("kind", ["symlink", "hard-link", "loop", "device", "folder"])
def test_an_odd_entry_reads_nothing_from_this_machine(load, tmp_path, kind):
    (canary := tmp_path / "canary").write_text("ours")
    entry = {
        "symlink": symlink(str(canary)),
        "hard-link": hard_link(str(canary)),
        "loop": symlink("scheduler"),
        "device": (tarfile.CHRTYPE, ""),
        "folder": (tarfile.DIRTYPE, ""),
    }[kind]
    with pytest.raises(UsageError, match="the image has no file /bin/scheduler or /opt/scheduler"):
        load(image=saved(docker_save({"bin/scheduler": entry})))


def test_odd_names_write_nothing_but_the_program(load, tmp_path):
    (canary := tmp_path / "canary").write_text("ours")
    odd = {"../../../../canary": b"x", str(canary): b"x", "out": symlink(str(tmp_path)), "out/canary": b"x"}

    target = load(image=saved(docker_save({**odd, "bin/scheduler": b"right"})))

    assert canary.read_text() == "ours"
    written = {
        path for path in tmp_path.rglob("*") if path.is_file() and not path.name.endswith((".lock", ".complete"))
    }
    assert written == {canary, tmp_path / "boxed.yaml", tmp_path / "image.tar", Path(target.settings["binary"])}


LAYER = {"bin/scheduler": b"x" * 40_000}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(b"not an archive", "it is no tar archive", id="text"),
        pytest.param(tar(LAYER), "it lacks index.json", id="docker-export"),
        pytest.param(docker_save(LAYER)[:20_000], "cannot read the image", id="cut-short"),
        pytest.param(gzip.compress(docker_save(LAYER))[:-60], "cannot read the image", id="gzip-cut-short"),
        pytest.param(docker_save(LAYER, copies=2), "it holds 2 images", id="two"),
        pytest.param(docker_save(LAYER, architecture="s390x"), "the image is for linux/s390x", id="foreign"),
        pytest.param(tar(oci_layout(s390x=LAYER)), f"it holds 0 images for linux/{OURS}", id="foreign-index"),
        pytest.param(tar({"manifest.json": b"[7]"}), "cannot read the image", id="odd-manifest"),
        pytest.param(
            tar({"index.json": b'{"manifests": [{"digest": "sha256:../../x"}]}'}), "is not a digest", id="odd-digest"
        ),
    ],
)
def test_a_bad_archive_is_named_with_its_cause(load, content, cause):
    with pytest.raises(UsageError, match=rf"boxed.yaml: settings.image: .*image.tar: .*{cause}"):
        load(image=saved(content))


def test_a_missing_archive_is_not_taken_for_a_reference(load):
    with pytest.raises(UsageError, match=r"settings.image: .*/nope.tar does not exist"):
        load(image="nope.tar")


def test_one_of_program_and_image_is_needed(load):
    with pytest.raises(UsageError, match=r"settings.binary: is required; pass --set binary=PATH, or --set image=REF"):
        load()
    with pytest.raises(UsageError, match="give either binary or image, not both"):
        load(binary="true", image=saved(docker_save(LAYER)))
    assert list(load(binary="true").artifacts) == ["binary"]


def test_the_second_version_may_be_an_image_where_the_first_is_a_program(load):
    target = load(binary="true", **{"upgrade.image": saved(docker_save({"bin/scheduler": b"later"}))})

    assert Path(target.settings["binary"]).name == "true"
    assert program(target.upgrade) == b"later"


def in_frames(content):
    """As zstd:chunked has it: several frames, and some that a reader must skip."""
    skipped = b"\x50\x2a\x4d\x18\x02\x00\x00\x00hi"
    return skipped + zstd.compress(content[:700]) + zstd.compress(content[700:]) + skipped


@pytest.mark.parametrize("compress", [zstd.compress, in_frames])
def test_layers_compressed_with_zstd(load, compress):
    layers = {"bin/scheduler": b"old"}, {"opt/a": b"new" * 999, "bin/scheduler": symlink("/opt/a")}
    Path("saved.tar").write_bytes(docker_save(*layers, compress=compress))
    assert program(load(image="saved.tar")) == b"new" * 999


@pytest.mark.parametrize(
    "damage", [lambda frame: frame[:-9], lambda frame: frame[:4] + b"\xff" * 40], ids=["cut", "bad"]
)
def test_a_damaged_zstd_layer(load, damage):
    Path("saved.tar").write_bytes(docker_save({"bin/scheduler": b"x"}, compress=lambda raw: damage(zstd.compress(raw))))
    with pytest.raises(UsageError, match=r"saved.tar: cannot read the image"):
        load(image="saved.tar")


def hami_image(name="hami.tar", **programs):
    programs = {"scheduler": b"#!/bin/sh\necho version: v2.10.0\n", "nvidia-device-plugin": b"theirs"} | programs
    Path(name).write_bytes(docker_save({f"k8s-vgpu/bin/{key}": value for key, value in programs.items() if value}))
    return name


def plugin(target):
    return target.settings["plugin"] and Path(target.settings["plugin"]).read_bytes()


def test_an_image_that_holds_the_plugin_brings_it_and_mig():
    target = load_target("hami", {"image": hami_image()})
    assert (plugin(target), target.families, target.notes) == (b"theirs", ["vgpu", "neuron", "mig"], ())
    assert target.real_plugin_families == ["vgpu", "mig"]
    assert target.artifacts["plugin"] == sha(b"theirs")


def test_the_stand_in_or_another_plugin_can_be_chosen():
    target = load_target("hami", {"image": hami_image(), "plugin": ""})
    assert (target.real_plugin_families, target.families, target.notes) == ([], ["vgpu", "neuron"], ())
    other = hami_image("other.tar", **{"nvidia-device-plugin": b"other"})
    assert plugin(load_target("hami", {"image": hami_image(), "plugin": other})) == b"other"


def test_an_image_without_the_plugin_says_what_is_left_out():
    image = hami_image(**{"nvidia-device-plugin": None})
    target = load_target("hami", {"image": image})
    assert target.real_plugin_families == []
    assert ["stand-in runs, and MIG is left out" in warning for warning in target.notes] == [True]
    with pytest.raises(UsageError, match=r"settings.plugin: .*the image has no file /k8s-vgpu/bin/nvidia"):
        load_target("hami", {"image": image, "plugin": image})


def test_a_plugin_that_cannot_run_here_says_what_is_needed(monkeypatch, tmp_path):
    too_new = hami_image("new.tar", **{"nvidia-device-plugin": for_a_newer_glibc(tmp_path).read_bytes()})
    monkeypatch.setenv("CC", "no-compiler")
    for image, need in ((too_new, "glibc 2.99"), (hami_image(), "install the packages gcc")):
        with pytest.raises(
            HarnessError, match=f"settings.plugin: .*{need}.*stand-in in its place, pass --set plugin=$"
        ):
            load_target("hami", {"image": image})
        assert plugin(load_target("hami", {"image": image, "plugin": ""})) == ""


@pytest.mark.parametrize(
    ("settings", "plugins"),
    [
        ({"image": "hami.tar", "upgrade.image": "later.tar"}, (b"theirs", b"later")),
        ({"image": "hami.tar", "upgrade.binary": "true"}, (b"theirs", b"theirs")),
        ({"image": "hami.tar", "plugin": "", "upgrade.image": "later.tar"}, ("", "")),
        ({"binary": "true", "upgrade.image": "later.tar"}, ("", "")),
    ],
)
def test_an_upgrade_keeps_the_kind_of_plugin(settings, plugins):
    hami_image()
    hami_image("later.tar", **{"nvidia-device-plugin": b"later"})
    target = load_target("hami", {"version": "v2.10.0", **settings})
    assert (plugin(target), plugin(target.upgrade)) == plugins


def test_the_image_of_a_plugin_brings_the_program_that_goes_with_it():
    unpacked({"config/crd/bases/crd.yaml": b""}, Path("source"))
    image = saved(docker_save({"usr/bin/nvidia-device-plugin": b"theirs", "usr/bin/config-manager": b"manager"}))
    target = load_target("instaslice", {"controller": "true", "agent": "true", "source": "source", "plugin": image})
    assert (plugin(target), Path(target.settings["config_manager"]).read_bytes()) == (b"theirs", b"manager")
