"""A target's own device plugin: its target file, its root, what is read from it, and how it is judged."""

import json
import subprocess
import sys
import tarfile
from dataclasses import replace
from types import SimpleNamespace

import pytest
from stories import NODE, Trial

from conformance.dialects.api import CannotExpressError, Context, Delivery, Mig, NodeSide, Silicon, UsageError, nvidia
from conformance.dialects.hami import Hami
from conformance.dialects.stock import Stock
from conformance.files import bundled
from conformance.model import history as h
from conformance.model.errors import HarnessError
from conformance.model.grant import Part
from conformance.model.share import Vgpu
from conformance.node import cdi
from conformance.node.checkpoint import Checkpoint
from conformance.process.waiting import poll
from conformance.running.reporting import components_of
from conformance.targets.host.node_root import NodeRoot
from conformance.targets.host.real_plugin import RealPlugin
from conformance.targets.spec.loading import load_target

HAMI = {"binary": "true", "version": "v2.10.0"}
TARGET = """\
schema_version: 1
name: theirs
identity: {organization: Them, project: theirs, version: "1"}
dialect: stock
families: [vgpu]
"""


def silicon(name):
    return Silicon("n", bundled.hardware(name, "n"), lambda event: None)


def dialect(kind, **settings):
    return kind(Context(api=None, settings=settings, pods_on=lambda node: [], guessed=lambda pods: None))


def theirs(folder, text):
    (folder / "theirs.yaml").write_text(TARGET + text)
    return load_target(str(folder / "theirs.yaml"), {})


def test_the_plugin_is_real_only_where_it_is_given_and_serves_the_family():
    without, given = load_target("hami", HAMI), load_target("hami", {**HAMI, "plugin": "true"})

    assert (without.families, given.families) == (["vgpu", "neuron"], ["vgpu", "neuron", "mig"])
    assert components_of(without, "vgpu")["device plugin"] == "emulated"
    assert [components_of(given, family)["device plugin"] for family in given.families] == ["real", "inferred", "real"]
    assert set(given.features("vgpu")) - set(without.features("vgpu")) == {"own-plugin", "node-records"}
    assert given.artifacts["plugin"].startswith("sha256:")


def test_the_setting_of_a_plugin_takes_an_image_too(tmp_path):
    with tarfile.open(tmp_path / "saved.tar", "w") as archive:
        archive.add(__file__, "nothing")

    with pytest.raises(UsageError, match=r"settings\.plugin: .*saved\.tar"):
        load_target("hami", {**HAMI, "plugin": str(tmp_path / "saved.tar")})
    with pytest.raises(UsageError, match=r"settings\.plugin: .*absent does not exist"):
        load_target("hami", {**HAMI, "plugin": str(tmp_path / "absent")})


@pytest.mark.parametrize(
    ("section", "said"),
    [
        ("{command: [no-such-program]}", "device_plugin.command: there is no program"),
        ("{command: ['true'], files: {config.json: x}}", "device_plugin.files: 'config.json' must be an absolute"),
        ("{command: ['true'], files: {/usr/x: x}}", "device_plugin.files: '/usr/x' must be an absolute path outside"),
        ("{command: ['true'], files: {/a/../../x: x}}", "device_plugin.files"),
        ("{command: ['true', '${tls.key}']}", r"device_plugin.command\[1\]: .* means nothing here"),
        ("{command: ['true'], sidecar: [no-such-program]}", "device_plugin.sidecar: there is no program"),
        ("{command: ['true', '${plugin.program}']}", r"device_plugin.command\[1\]: .* means nothing here"),
        ("{command: ['true'], families: [neuron]}", r"device_plugin.families\[0\]"),
    ],
)
def test_a_mistake_in_the_section_is_named(tmp_path, section, said):
    with pytest.raises(UsageError, match=f"theirs.yaml: {said}"):
        theirs(tmp_path, f"device_plugin: {section}\n")


def test_a_root_keeps_what_is_written_and_shows_nothing_else_of_the_host(tmp_path):
    (tmp_path / "secret").write_text("the user's")
    root = NodeRoot(tmp_path / "root")
    root.write({"/config/given": "given"})
    script = f"cat /config/given > /var/run/made; test ! -e {tmp_path}/secret; ! touch /usr/conformance-test"

    done = subprocess.run(root.wrapped(["sh", "-ec", script]), capture_output=True, text=True, check=False)

    assert done.returncode == 0, done
    assert "Read-only" in done.stderr
    assert root.inside("/run/made").read_text() == "given"


def test_a_root_shows_the_nodes_boot_id_and_keeps_its_cdi_files_only_until_a_power_cut(tmp_path):
    root, node = NodeRoot(tmp_path / "root"), silicon("t4")

    def seen():
        root.boot(node.boot_id)
        script = "cat /proc/sys/kernel/random/boot_id; ls /var/run/cdi /var/lib"
        return subprocess.check_output(root.wrapped(["sh", "-ec", script]), text=True).split()

    root.write({"/run/cdi/claim.json": "", "/var/lib/state": ""})
    before = seen()
    assert seen() == before and {node.boot_id, "claim.json", "state"} <= set(before)
    node.lose_power()
    assert set(before) ^ set(seen()) == {before[0], node.boot_id, "claim.json"}


@pytest.fixture
def plugin(tmp_path):
    """Starts a script as a node's plugin. No kubelet is needed to see how its exits are taken."""
    started, events = [], []

    def start(script, **fields):
        section = {"command": [sys.executable, "-c", script], **fields}
        target = theirs(tmp_path, f"device_plugin: {json.dumps(section)}\n")
        (tmp_path / "device-plugins").mkdir()
        (tmp_path / "device-plugins" / "kubelet.sock").touch()
        (tmp_path / "ca").touch()
        access = SimpleNamespace(server="https://127.0.0.1:1", token="t", ca=tmp_path / "ca", write_kubeconfig=id)
        proxy = SimpleNamespace(
            traffic=SimpleNamespace(plugins={}, record=events.append), access_for=lambda *_, **__: access
        )
        cluster, deadlines = SimpleNamespace(host="127.0.0.1"), SimpleNamespace(kubernetes=1)
        site = SimpleNamespace(proxy=proxy, logs=tmp_path, cluster=cluster, deadlines=deadlines)
        machine = SimpleNamespace(
            name="n", driver_socket=tmp_path / "driver.sock", kubelet_dir=tmp_path, read_cdi=lambda *_: None
        )
        started.append(RealPlugin(target, site, machine, silicon("t4"), {}, events.append))
        started[0].start()
        return started[0], events

    yield start
    started[0].stop()


def first_crash(plugin):
    crashes = []
    poll(lambda: crashes.append(plugin.supervise()) or crashes[-1], seconds=30, what="the crash")
    return crashes[-1]


def test_a_plugin_that_gives_up_is_restarted_and_one_that_panics_has_crashed(plugin):
    script = """
import os, sys, pynvml
pynvml.nvmlInit()
name = pynvml.nvmlDeviceGetName(pynvml.nvmlDeviceGetHandleByIndex(0))
if os.path.exists("/tmp/second"):
    sys.exit(f"panic: {name} on {os.environ['NODE_NAME']}")
open("/tmp/second", "w")
sys.exit(1)
"""
    running, events = plugin(script)

    crash = first_crash(running)

    assert (crash.component, crash.log.strip()) == ("device-plugin-n", "panic: Tesla T4 on n")
    assert [event.text for event in events] == ["device-plugin-n exited with status 1, and restarts in 1 s"]


def test_a_sidecar_starts_once_its_plugin_is_ready_finds_it_by_name_and_its_crash_counts(plugin):
    # Under nohup, a shell cannot trap the HUP that a real sidecar sends.
    script = "trap 'touch /tmp/heard' USR1; sleep 0.5; echo listening; while :; do sleep 0.1; done"
    signal = 'kill -USR1 $(pgrep -f "^$0"); until test -e /tmp/heard; do sleep 0.1; done; echo "panic: heard"; exit 2'
    sidecar = ["sh", "-c", signal, "${plugin.program}"]
    running, _ = plugin("", command=["sh", "-c", script], sidecar=sidecar, ready_log="listening")
    assert not running.settled

    crash = first_crash(running)

    assert running.settled and crash.log.strip() == "panic: heard"
    running.kubelet_restarted()
    assert not running.settled


def test_a_function_that_our_library_lacks_is_our_error(plugin):
    running, _ = plugin("print('x: symbol lookup error: x: undefined symbol: nvmlDeviceGetFanSpeed'); exit(127)")

    with pytest.raises(HarnessError, match="called nvmlDeviceGetFanSpeed, which the suite's NVML library lacks"):
        first_crash(running)


def test_the_kubelets_checkpoint_says_what_it_has_heard(tmp_path):
    (tmp_path / "device-plugins").mkdir()
    checkpoint = Checkpoint(tmp_path)
    assert (checkpoint.version, checkpoint.healthy_counts()) == (None, {})

    listed = {"Data": {"RegisteredDevices": {"nvidia.com/gpu": ["a", "b"], "nvidia.com/mig-1g.6gb": None}}}
    (tmp_path / "device-plugins" / "kubelet_internal_checkpoint").write_text(json.dumps(listed))

    assert checkpoint.healthy_counts() == {"nvidia.com/gpu": 2, "nvidia.com/mig-1g.6gb": 0}


def test_cdi_files_give_their_own_edits_and_then_the_named_devices(tmp_path):
    hooks = [{"hookName": "createContainer", "path": "/a"}, {"hookName": "poststop", "path": "/b", "args": ["b", "-f"]}]
    devices = [
        {"name": "0", "containerEdits": {"env": ["A=0=0"], "deviceNodes": [{"path": "/dev/x0"}], "hooks": hooks}},
        {"name": "1", "containerEdits": {"env": ["A=1"]}},
    ]
    spec = {"kind": "x.com/gpu", "containerEdits": {"env": ["A=void", "B=b"]}, "devices": devices}
    (tmp_path / "good.json").write_text(json.dumps(spec))
    (tmp_path / "half.yaml").write_text("kind: [")

    edits = cdi.resolve(cdi.annotated({"cdi.k8s.io/x": "x.com/gpu=0", "other": "x.com/gpu=1"}), tmp_path)

    assert edits == cdi.Edits({"A": "0=0", "B": "b"}, ["/dev/x0"], [cdi.Hook("/b", ("b", "-f"), ())])
    with pytest.raises(cdi.UnresolvableError, match=r"unresolvable CDI devices x\.com/gpu=2$"):
        cdi.resolve(["x.com/gpu=1", "x.com/gpu=2"], tmp_path)


@pytest.mark.parametrize(
    ("env", "granted"),
    [
        ({"NVIDIA_VISIBLE_DEVICES": "void"}, []),
        ({"NVIDIA_VISIBLE_DEVICES": "all"}, [("GPU-n-0", 0), ("GPU-n-1", 0)]),
        ({"NVIDIA_VISIBLE_DEVICES": "1", "CUDA_DEVICE_MEMORY_LIMIT_0": "2G"}, [("GPU-n-1", 2048)]),
        ({"NVIDIA_VISIBLE_DEVICES": "1", "CUDA_DEVICE_MEMORY_LIMIT_1": "2G"}, [("GPU-n-1", 0)]),
        ({"NVIDIA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_MEMORY_LIMIT": "3000m"}, [("GPU-n-0", 3000)]),
        ({"NVIDIA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_MEMORY_LIMIT_0": "3000"}, [("GPU-n-0", 1)]),
        ({"NVIDIA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_MEMORY_LIMIT_0": "lots"}, [("GPU-n-0", 0)]),
    ],
)
def test_a_grant_is_what_the_environment_really_allows(env, granted):
    assert [(part.device, part.memory) for part in nvidia.vgpu_grant(Delivery(env), silicon("2xt4"))] == granted


def test_cards_get_real_ids_that_last():
    hardware = bundled.hardware("2xt4", "n").with_uuids()

    assert [len(card.id.split("-")) for card in hardware.devices] == [6, 6]
    assert hardware.with_uuids() == hardware == hardware.with_devices(2, "n").with_uuids()
    assert not {*hardware.devices} & {*bundled.hardware("2xt4", "m").with_uuids().devices}


def test_hami_is_asked_only_for_the_profiles_that_memory_alone_leads_to():
    settings = load_target("hami", {"binary": "true", "version": "v2.10.0"}).settings
    hardware, hami, asked = bundled.hardware("a100-40gb"), Hami(SimpleNamespace(api=None, settings=settings)), {}
    for profile in hardware.profiles:
        try:
            asked[profile.name] = hami.limits(Mig(profile.name), hardware)["nvidia.com/gpumem"]
        except CannotExpressError:
            continue

    assert asked == {"1g.5gb": 4500, "2g.10gb": 9000, "3g.20gb": 18000, "7g.40gb": 36000}


def test_nvidias_plugin_is_configured_for_the_cases_hardware():
    def config(cards):
        return json.loads(dialect(Stock).prepare_plugin(cards)["/config/config.yaml"])

    cut, whole = silicon("a30"), silicon("t4")
    whole.change(dialect(Stock, sharing="none").configure(whole.hardware))

    assert config(silicon("2xt4"))["sharing"]["timeSlicing"]["resources"][0]["replicas"] == 4
    assert "sharing" not in config(whole)
    assert (config(cut)["flags"]["migStrategy"], len(cut.slices)) == ("mixed", 4)


def test_a_stand_in_leaves_a_failure_to_its_tick_and_publishes_a_repair_at_once(tmp_path):
    cards, seen = silicon("t4"), []
    healthy, side = cards.hardware, NodeSide(cards, tmp_path, seen.append)
    side.publish(lambda: seen.append(cards.hardware.devices[0].healthy), every=3600, hears_failures=False)
    side.start()

    for hardware in (healthy, replace(healthy, devices=(replace(healthy.devices[0], healthy=False),)), healthy):
        cards.change(hardware)
        poll(lambda: side.settled, seconds=10, what="the stand-in")
    side.stop()

    assert seen == [True, True]


@pytest.mark.parametrize(("hit", "rules"), [(True, []), (False, ["admitted-by-kubelet"])])
def test_a_rejection_is_excused_only_if_our_fault_hit_the_plugin(hit, rules):
    story = Trial("t4")
    story.submit("pod", Vgpu(1000))
    story.bind("pod", [Part("GPU-a-0", memory=1000)])
    story.add(h.Fired(h.Disruption.FAILED_ALLOCATE, "refuse: device-plugin-a: PATCH pods", NODE if hit else "other"))
    story.see("pod", phase="Failed", reason="UnexpectedAdmissionError", message="rpc error")

    assert [violation.rule for violation in story.judged().violations] == rules


@pytest.mark.parametrize(("plugin", "verdict"), [("real", "fail"), ("emulated", "error")])
def test_a_plugin_that_never_answers_is_the_targets_only_if_it_is_real(plugin, verdict):
    story = Trial("t4", components=(("device plugin", plugin),))
    story.submit("pod", Vgpu(1000))
    story.bind("pod")
    story.idle(41)
    story.expect(h.Expect.RUNS, "pod", met=False)

    assert story.judged().verdict == verdict


def test_comparing_with_the_stand_in_needs_the_real_plugin(conformance):
    outcome = conformance("stand-in", "--target=hami", "--set=binary=true", "--set=version=v2.10.0")

    assert outcome.status == 2 and "pass --set plugin=" in outcome.stderr, outcome


@pytest.mark.cluster
def test_the_reference_plugin_passes_over_the_library(conformance):
    cases = ["card-lost", "failed-allocate", "container-restart-delivery", "node-reboot/target-up"]

    chosen = ["--family=gpu", "--family=mig", *(f"--case={case}" for case in cases)]

    outcome = conformance("run", "--target=reference-plugin", "--set=delivery=cdi", *chosen)

    assert (outcome.status, list(outcome.verdicts.values())) == (0, ["pass"] * 8), outcome
    assert outcome.report["families"]["mig"]["components"]["device plugin"] == "real"
    assert "trials/" not in conformance("verify", outcome.out).stdout


@pytest.mark.cluster
def test_mutants_of_the_plugin_fail(conformance):
    mutants = ["forgets-failures", "dies-with-a-lost-card", "shows-every-device", "removes-cdi-file-at-stop"]

    outcome = conformance("mutants", "--target=reference-plugin", "--family=vgpu", *(f"--mutant={m}" for m in mutants))

    assert (outcome.status, len(outcome.report["results"])) == (0, 4), outcome
