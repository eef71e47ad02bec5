"""What a bundle gives a maintainer who has none of our code. Its script runs against a kubectl that takes notes."""

import json
import shutil
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import yaml
from pydantic import TypeAdapter
from stored_runs import unpack
from written_runs import CASE, HOSTILE, ONE, starves, write_causes

from conformance.files import bundled, earlier_histories
from conformance.files.histories import dump_history
from conformance.harness.manifests import Manifests, PodOptions, named
from conformance.harness.recorder import Recorder
from conformance.harness.workloads import Workloads
from conformance.model import history as h
from conformance.model.acts import Act, Verb, is_request
from conformance.model.deadlines import Deadlines
from conformance.model.share import Vgpu
from conformance.model.verdict import Breach, Violation
from conformance.report.bundle.excerpts import excerpt
from conformance.report.bundle.manual_steps import manual_steps
from conformance.report.bundle.reproducer import Reproducer
from conformance.targets.spec.loading import load_target

TRIAL = "trials/completed-pod-release.succeeded.vgpu"
EARLIER = '{"format": "conformance-actions", "schema_version": 1}\n'
_KUBECTL = """#!/bin/sh
[ "$*" != "config current-context" ] || { echo production; exit; }
[ "$1" = --context=production ] || exit 1
shift
case "$*" in "config view"*) echo https://127.0.0.1:6443; exit ;; esac
case "$*" in "get namespace/kube-system"*) echo its-uid; exit ;; esac
case "$*" in *requeue.yaml) echo requeue >>"$CALLS.requeues"; exit ;; esac
printf '%s\\t' "$@" >>"$CALLS"; echo >>"$CALLS"
[ "$2" != -f ] || [ -f "$3" ] || exit 1
case "$*" in $FAILS) exit 1 ;; esac
"""


def play(folder, *, fails="nothing", typed="", answer="yes\n", **variables):
    """Runs the script in that folder. Returns how it ended, and each call of kubectl."""
    tools, calls = Path(folder, "tools").resolve(), Path(folder, "calls").resolve()
    tools.mkdir(exist_ok=True)
    calls.write_text("")
    for name, text in {"kubectl": _KUBECTL, "sleep": "#!/bin/sh\n", "lab": "#!/bin/sh\necho LAB\n"}.items():
        (tools / name).write_text(text)
        (tools / name).chmod(0o755)
    shutil.copy(shutil.which("dirname"), tools)
    env = {"PATH": str(tools), "CALLS": str(calls), "FAILS": fails, **variables}
    command = ["/bin/sh", f"{folder}/reproduce.sh"]
    done = subprocess.run(command, env=env, input=answer + typed, capture_output=True, text=True, check=False)
    return done, [line.rstrip("\t").split("\t") for line in calls.read_text().splitlines()]


def written(folder, history, actions, violations=()):
    reproducer = Reproducer(history, actions, Deadlines(), violations)
    (folder / "manifests").mkdir()
    for name, text in {"reproduce.sh": reproducer.script([HOSTILE]), **reproducer.manifests}.items():
        (folder / name).write_text(text)
    return reproducer


@pytest.fixture
def lab():
    """The real Workloads, over an API that accepts everything and a watch that shows each pod at once."""
    recorder, hardware, api = Recorder(), bundled.hardware("t4", "a"), Mock()
    observer = SimpleNamespace(workloads={}, options={}, last_sight={}, first_sight={})
    spec = load_target("reference", {})
    dialect = spec.dialect("vgpu")(Mock(settings=spec.settings))
    target = Mock(observer=observer, dialect=dialect, manifests=Manifests("trial-1", "busybox", "reference-scheduler"))
    target.spec = spec

    def create(obj):
        uid = obj["metadata"]["name"]
        if obj["kind"] == "Pod":
            observer.last_sight[uid] = {"metadata": obj["metadata"], "spec": obj["spec"]}
            recorder.record(h.PodCreated(uid, uid, named([Vgpu()])))
        return {**obj, "metadata": {**obj["metadata"], "uid": uid}}

    api.create.side_effect = create
    recorder.record(h.Inventory("a", hardware))
    recorder.record(h.CaseBegan())
    machines = Mock(hardware=hardware, nodes={"a": Mock()})
    return Workloads(api, target, machines, Mock(recorder=recorder, deadlines=Deadlines())), recorder, api


def test_what_the_harness_does_comes_back_as_kubectl_commands(lab, tmp_path):
    workloads, recorder, api = lab
    for name in ("done", "deleted", "forced", "evicted"):
        workloads.submit(name, named([Vgpu(1000)]), PodOptions())
    recorder.record(h.PodSeen("done", node="a"))
    recorder.record(h.ContainerStarted("id", "done", "main-0", "a", ()))
    workloads.exit("done", 0)
    recorder.record(h.PodSeen("done", node="a", phase="Succeeded"))
    workloads.delete("deleted")
    recorder.record(h.PodSeen("deleted", gone=True))
    workloads.delete("forced", force=True)
    workloads.evict("evicted")
    workloads.deploy("app", named([Vgpu(1000)]))
    workloads.delete_namespace("")
    written(tmp_path, recorder.close(), list(filter(is_request, recorder.close())))

    done, calls = play(tmp_path)

    assert (done.returncode, done.stderr.partition("go on: ")[2]) == (0, "")
    assert done.stdout == "TO CLEAN UP: kubectl delete --ignore-not-found namespace/trial-1\n"
    sent = [call.args[0] for call in api.mock_calls if call[0] in ("apply", "create")]
    assert [yaml.safe_load((tmp_path / call[2]).read_text()) for call in calls if call[1] == "-f"] == sent
    assert [" ".join(call).replace(" --namespace=trial-1", "") for call in calls if call[1] != "-f"] == [
        "exec pod/done --container=main-0 -- sh -c kill -USR1 1",
        "wait pod/done --for=jsonpath={.status.phase}=Succeeded --timeout=40s",
        "delete pod/deleted --ignore-not-found --wait=false",
        "wait pod/deleted --for=delete --timeout=40s",
        "delete pod/forced --ignore-not-found --force --grace-period=0",
        "create --raw=/api/v1/namespaces/trial-1/pods/evicted/eviction -f manifests/010-eviction-evicted.json",
        "delete namespace/trial-1 --ignore-not-found --wait=false",
        "get pods --output=wide",
    ]
    assert json.loads((tmp_path / "manifests/010-eviction-evicted.json").read_text()) == api.request.call_args.args[2]


def pod(at, name):
    return Act(
        Verb.CREATE_OBJECT,
        name,
        kind="Pod",
        namespace="ns",
        manifest={"kind": "Pod", "metadata": {"name": name}},
        at=at,
    )


def test_the_script_stops_for_a_fault_and_tells_a_missed_expectation(tmp_path):
    steps = [Verb.EXPECT_WAITING, Verb("kill-target"), Verb("cordon"), Verb.EXPECT_RUNNING]
    written(
        tmp_path,
        [Act(verb, names=("first",), node="node-a", at=at) for at, verb in enumerate(steps, 1)],
        [pod(0, "first")],
    )

    done, calls = play(tmp_path)
    assert (done.returncode, "BY HAND: kill the target" in done.stdout, len(calls)) == (2, True, 2)
    done, calls = play(tmp_path, typed="\n")
    assert (done.returncode, [call[0] for call in calls]) == (0, ["create", "wait", "cordon", "wait", "get"])
    done, _ = play(tmp_path, typed="\n", fails="*=Running*")
    assert (done.returncode, "UNEXPECTED: first was to run" in done.stdout) == (1, True)
    assert play(tmp_path, typed="\n", fails="create*")[0].returncode == 2


@pytest.mark.parametrize("answer", ["", "\n", "no\n", "y\n"])
@pytest.mark.parametrize(
    "variables",
    [{}, {"CONFORMANCE_LAB": "lab.sock", "CONFORMANCE_LAB_CLUSTER": "the-labs-uid"}],
    ids=["own", "switched"],
)
def test_the_script_shows_the_context_and_changes_nothing_without_a_yes(tmp_path, answer, variables):
    written(tmp_path, [], [pod(0, "first")])
    done, calls = play(tmp_path, answer=answer, **variables)
    assert (done.returncode, calls) == (2, [])
    assert "context: production\n  server:  https://127.0.0.1:6443\n" in done.stderr


@pytest.mark.parametrize(("cluster", "answer", "taken"), [("its-uid", "", "LAB"), ("other", "yes\n\n", "BY HAND")])
def test_the_script_asks_nothing_and_uses_lab_only_on_the_labs_own_cluster(tmp_path, cluster, answer, taken):
    written(tmp_path, [Act(Verb("kill-target"), at=1)], [pod(0, "first")])
    done, calls = play(tmp_path, answer=answer, CONFORMANCE_LAB_CLUSTER=cluster)
    assert (done.returncode, calls[0][0], bool(done.stderr)) == (0, "create", bool(answer))
    assert done.stdout.startswith(taken)


def test_a_pod_that_admission_turned_away_does_not_stop_the_script(tmp_path):
    history = [h.Denied("denied-1", "giant", (), "no", at=1), Act(Verb.EXPECT_REFUSED, names=("giant",), at=2)]
    written(tmp_path, history, [pod(0, "giant")])
    done, calls = play(tmp_path, fails="create*")
    assert (done.returncode, [call[0] for call in calls]) == (0, ["create", "get"])


@pytest.mark.parametrize(("between", "start"), [([h.Nudged(at=2)], "requeuing kubectl wait"), ([], "kubectl wait")])
def test_the_script_wakes_a_pod_only_if_the_lab_did(tmp_path, between, start):
    history = [
        Act(Verb.EXPECT_RUNNING, names=("first",), at=1),
        *between,
        h.Expected(h.Expect.RUNS, "first", False, at=16),
    ]
    assert f"\n{start} pod/first" in written(tmp_path, history, [pod(0, "first")]).commands


@pytest.mark.parametrize("what", [h.Expect.PLACED, h.Expect.RUNS])
def test_the_script_misses_the_pod_that_the_refill_probe_missed(tmp_path, what):
    history = [
        Act(Verb.PROBE, at=1),
        h.PodCreated("u", "refill-0", (), at=2),
        h.Expected(what, "u", False, 2, at=17),
    ]
    written(tmp_path, history, [pod(1.5, "refill-0")])
    done, _ = play(tmp_path, fails="wait*")
    assert (done.returncode, done.stdout) == (1, "UNEXPECTED: refill-0 was to run\n")


@pytest.mark.parametrize(("fails", "status"), [("nothing", 1), ("*=Failed*", 0)], ids=["rejected again", "fixed"])
def test_the_script_tells_a_rejection_that_came_before_any_expectation(tmp_path, fails, status):
    rejection = Violation(kind=Breach.REJECTED, message="the kubelet rejected waiter\nmore", at=3, pods=("u",))
    written(tmp_path, [h.PodCreated("u", "waiter", (), at=2)], [pod(1, "waiter")], [rejection])
    done, _ = play(tmp_path, fails=fails)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (status, "IN THE RUN: the kubelet rejected waiter")


def test_time_that_the_case_let_pass_passes_in_the_script(tmp_path):
    history = [Act(Verb.EXPECT_LASTING, at=1), h.Expected(h.Expect.LASTS, "", True, at=13)]
    assert "as they are\nsleep 12\n" in written(tmp_path, history, []).commands


@pytest.mark.parametrize(("kind", "waits"), [(Breach.CRASHED, True), (Breach.STARVED, False)])
def test_the_script_gives_the_target_time_for_what_no_command_awaits(tmp_path, kind, waits):
    commands = written(tmp_path, [], [pod(1, "last")], [Violation(kind=kind, message="it went wrong", at=1.2)]).commands
    assert ("sleep 15\nkubectl get pods" in commands) is waits


def test_queues_are_set_by_kubectl():
    assert not list(manual_steps([Act(Verb.SET_QUEUES, names=("a", "b")), Act(Verb.DELETE_QUEUE, "a")]))


def test_text_of_a_run_stays_text_in_the_shell(tmp_path):
    odd = "-a'b\"\n$(echo >made) `echo >made`; echo >made ../x"
    history = [Act(Verb.EXPECT_RECORD, odd, at=1), Act(Verb.OTHER, odd, at=2), Act(Verb("cordon"), node=odd, at=3)]
    written(
        tmp_path,
        history,
        [pod(0, odd), Act(Verb.EXIT_CONTAINERS, odd, kind=odd, namespace=odd, names=(odd,), amount=1, at=4)],
        [Violation(kind=Breach.CRASHED, message=" ".join(odd.split()), at=5)],
    )

    done, calls = play(tmp_path, typed="\n\n", fails="exec*")

    assert (done.returncode, done.stderr.partition("go on: ")[2], (tmp_path / "made").exists()) == (0, "", False)
    assert calls[1] == ["cordon", " ".join(odd[1:].split())]
    assert calls[2][2] == f"--namespace={odd.replace(chr(10), ' ')}"
    assert done.stdout.count("$(echo >made)") == 4


def test_a_fault_that_an_earlier_format_stored_with_no_step_is_named():
    lines = [
        {"event": "Step", "text": "install theirs"},
        {"event": "CaseBegan"},
        {"event": "FaultBegan", "fault": "failed-allocate", "subject": "a"},
        {"event": "FaultBegan", "fault": "write", "subject": "hold the bind of x"},
        {"event": "Step", "text": "hold the bind of x"},
        {"event": "Step", "text": "delete pod x"},
        {"event": "FaultEnded", "fault": "write", "subject": "hold the bind of x"},
        {"event": "FaultEnded", "fault": "cut-off", "subject": "from the API"},
        {"event": "FaultBegan", "fault": "write", "subject": "kill:extender:PATCH:pods:1"},
    ]
    upgraded = (new for at, line in enumerate(lines) for new in earlier_histories.reader(2)({**line, "at": at}))
    history = [TypeAdapter(getattr(h, line.pop("event"), Act)).validate_python(line) for line in upgraded]
    assert [(act.at, str(act)) for act in manual_steps(history)] == [
        (2, "make the device plugin of a fail its next Allocate call"),
        (4, "hold the bind of x"),
        (6, "end the fault: hold the bind of x"),
        (7, "let the target reach the API again, with its watches expired"),
        (8, "spoil a write of the target's: kill:extender:PATCH:pods:1"),
    ]


@pytest.mark.parametrize(
    ("marks", "where"),
    [
        ({40: "bind waiter", 70: "bind waiter-2"}, "lines 27 to 46, around its last word"),
        ({40: "bind waiter", 60: "panic: nil"}, "lines 56 to 75, around its last panic"),
        ({}, "lines 81 to 100, its end"),
    ],
)
def test_the_excerpt_of_a_log(marks, where):
    part = excerpt("".join(f"{marks.get(index, index + 1)}\n" for index in range(100)), ["waiter"])
    assert part.where.startswith(where)
    assert part.text.startswith(f"{where.split()[1]}\n")


def test_a_bundle_is_a_whole_reproducer_and_a_draft(suite):
    suite.run("out", *ONE, stories={CASE: starves})
    actions = [pod(0, "holder"), pod(0, "waiter"), pod(999, "late")]
    Path("out", TRIAL, "actions.jsonl").write_text(dump_history(actions, trial=TRIAL))
    Path("out", TRIAL, "extender.log").write_text("early\n" * 50 + "no room for waiter\n" + "late\n" * 50)
    write_causes("out", leak=[CASE])

    assert "Without" not in suite("bundle", "out").stdout

    zipfile.ZipFile("bundle.zip").extractall("theirs")
    done, calls = play(f"theirs/{TRIAL}", typed="\n", fails="wait pod/waiter*")
    assert (done.returncode, [call[0] for call in calls]) == (1, ["create", "create", "wait", "wait", "get"])
    draft = Path("theirs/issue.md").read_text()
    assert draft.splitlines()[0].endswith(": The leak bug")
    for words in (
        "(model-labelled)",
        "scheduler/issues/7",
        "**Harm:** a pod stranded",
        "no room for waiter",
        "v1.34.3",
    ):
        assert words in draft
    assert ("kubectl create -f manifests/002-pod-waiter.yaml" in draft, "Missing" in draft) == (True, False)


def test_a_run_of_the_first_release_is_bundled_with_what_it_lacks_named(suite):
    unpack("hami")
    said = suite("bundle", "hami", "--case=node-reboot/target-down")
    draft = zipfile.ZipFile("bundle.zip").read("issue.md").decode()
    assert (said.status, "Without manifests and kubectl commands: 1 of them" in said.stdout) == (0, True)
    for words in ("**Missing:** the manifests", "s ! cut the power of node-a", "s   deploy app", "**Log:** extender"):
        assert words in draft


@pytest.mark.parametrize(("text", "line"), [("", 1), (EARLIER + '{"at": 1, "what": "explode"}', 2)])
def test_damaged_actions(suite, text, line):
    suite.run("out", *ONE, stories={CASE: starves})
    Path("out", TRIAL, "actions.jsonl").write_text(text)
    said = suite("bundle", "out")
    assert (said.status, f"actions.jsonl: line {line}: not a history" in said.stderr) == (2, True)


@pytest.mark.cluster
def test_a_real_trial_leaves_what_a_reproducer_needs(conformance, tmp_path):
    assert conformance("run", *ONE).status == 0
    assert conformance("bundle", "--case", CASE).status == 0

    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path)
    done, calls = play(tmp_path / TRIAL)
    assert (done.returncode, done.stdout.partition(":")[0]) == (0, "TO CLEAN UP")
    assert {"apply", "create", "wait", "exec", "delete"} <= {call[0] for call in calls}
    (waiter,) = (tmp_path / TRIAL).glob("manifests/*-pod-waiter.yaml")
    assert yaml.safe_load(waiter.read_text())["spec"]["containers"][0]["resources"]["limits"]


def test_an_owned_pod_names_its_owner_by_the_uid_of_the_day_and_a_taint_is_a_command(tmp_path):
    owners = [{"kind": "ConfigMap", "name": "app", "uid": "0a-1b"}]
    owned = replace(pod(0, "first"), manifest={"kind": "Pod", "metadata": {"ownerReferences": owners}})
    steps = [Act(Verb("taint"), node="node-a", at=1), Act(Verb("untaint"), node="node-a", at=1)]

    commands = written(tmp_path, steps, [owned]).commands.splitlines()

    assert commands[0] == (
        "sed s/0a-1b/\"$(kubectl get configmap/app --namespace=ns '--output=jsonpath={.metadata.uid}')\"/ "
        "manifests/001-pod-first.yaml | kubectl create -f - || exit 2"
    )
    taint = "kubectl taint node node-a example.com/maintenance:NoSchedule"
    assert [line for line in commands if line.startswith("kubectl taint")] == [taint, f"{taint}-"]
