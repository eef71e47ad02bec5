"""Edits to a report that `verify` can know of."""

import shutil
from pathlib import Path

import pytest
from stored_runs import lines_of, unpack, write_lines
from stories import Story
from written_runs import CASE, ONE, edit, report_in, starves

from conformance.audit.judge import Audit
from conformance.model import history as h
from conformance.model.grant import Part
from conformance.model.share import Vgpu
from conformance.model.verdict import Breach, Judgement, Verdict, Violation
from conformance.report.certify.revisions import explains
from conformance.report.certify.verification import verify
from conformance.report.folder import read_run

PASSED, FAILED, KILLED = CASE, "node-reboot/target-down", "reinstall-cleanup/pod-kept"


def objections():
    return "\n".join(verify(read_run(Path("hami"))).objections)


@pytest.fixture
def forge(suite):
    """Applies a change to a real run of HAMi, and returns the objections to it."""
    unpack("hami")

    def forged(change):
        change()
        return objections()

    return forged


def of(report, name):
    return next(r for r in report["results"] if f"{r['case']}/{r['variant']}" == name)


def history(name):
    return Path("hami/trials", f"{name.replace('/', '.')}.vgpu", "history.jsonl")


def in_report(change):
    return lambda: edit("hami", change)


def in_result(name, **fields):
    return in_report(lambda report: of(report, name).update(fields))


def in_target(**fields):
    return in_report(lambda report: report["target"].update(fields))


def in_family(**fields):
    return in_report(lambda report: report["families"]["vgpu"].update(fields))


def in_attempt(name, **fields):
    return in_report(lambda report: of(report, name)["attempts"][0].update(fields))


def in_violation(**fields):
    return in_report(lambda report: of(report, FAILED)["violations"][0].update(fields))


def called(name, verdict):
    return together(in_result(name, verdict=verdict, violations=[]), in_attempt(name, verdict=verdict, kinds=[]))


def in_history(name, change):
    def edited():
        header, *events = lines_of(history(name))
        write_lines(history(name), [header, *change(events)])

    return edited


def without(name, *kinds):
    return in_history(name, lambda events: [event for event in events if event["event"] not in kinds])


def together(*changes):
    return lambda: [change() for change in changes]


def relabel(**components):
    def change(report):
        summary = report["families"]["vgpu"]
        summary["components"] |= {name.replace("_", " "): how for name, how in components.items()}
        untested = " and ".join(name for name, how in summary["components"].items() if how != "real")
        summary["conclusion"] = f"{summary['conclusion'].partition(';')[0]}; {untested} not tested"

    return in_report(change)


POLISHED = called(FAILED, "pass")
THREE_LINES = [{"event": "Expected", "what": "runs", "uid": "", "met": True}, {"event": "Finished"}]


def copied(source, name):
    def change():
        header = lines_of(history(name))[0]
        write_lines(history(name), [header, *lines_of(history(source))[1:]])

    return change


def with_new_uids(events):
    return [{**event, "uid": f"x{event['uid']}"} if event.get("uid") else event for event in events]


def cut_probe(*replacement):
    def change(events):
        began = [event["event"] for event in events].index("ProbeBegan")
        rest = [{**event, "at": events[began]["at"]} for event in (*replacement, {"event": "Finished"})]
        return [*events[:began], *rest]

    return change


def cut_body(events):
    kinds = [event["event"] for event in events]
    body = range(kinds.index("CaseBegan"), kinds.index("ProbeBegan"))
    return [
        event for at, event in enumerate(events) if at not in body or event["event"] not in ("Step", "Act", "Expected")
    ]


def appended(event):
    return lambda events: [*events, {**event, "at": events[-1]["at"]}]


def drop(report):
    report["results"].remove(of(report, FAILED))
    report["planned"] -= 1


def unclaim(report):
    report["target"]["features"]["vgpu"].remove("repeated-calls")


def twice(report):
    report["results"].append(report["results"][0])
    report["planned"] += 1


def repeated(report):
    attempts = of(report, PASSED)["attempts"]
    attempts.append({**attempts[0], "folder": attempts[0]["folder"] + ".2"})
    report["planned"] += 1
    shutil.copytree(history(PASSED).parent, f"{history(PASSED).parent}.2")
    header, *events = lines_of(history(PASSED))
    write_lines(f"{history(PASSED).parent}.2/history.jsonl", [{**header, "trial": header["trial"] + ".2"}, *events])


def forget(name):
    return lambda: shutil.rmtree(history(name).parent)


PROBE = {"event": "ProbeBegan"}
SKIPPED = {"event": "Note", "text": "the refill probe was skipped: node-a is out of service"}
EXTENDED = "bound-pod-stability/repeated-call"
EDITS = {
    "verdict": (in_result(FAILED, verdict="pass"), "says pass, but its attempts say fail"),
    "verdict and attempt": (POLISHED, "the report says pass, but the audit of trials/node-reboot"),
    "no history": (together(POLISHED, in_attempt(FAILED, folder=""), forget(FAILED)), "its pass has no history"),
    "history removed": (forget(PASSED), "the history is missing"),
    "another's folder": (in_attempt(PASSED, folder="trials/node-reboot.target-up.vgpu"), "its history is trials/node"),
    "three lines": (together(POLISHED, in_history(FAILED, lambda _: THREE_LINES)), "contradicts itself"),
    "another's history": (lambda: shutil.copy(history(KILLED), history(PASSED)), "this is the history of reinstall"),
    "another's history and header": (copied(KILLED, PASSED), "has the very pods of"),
    "another's history, header and pods": (
        together(POLISHED, copied("node-reboot/target-up", FAILED), in_history(FAILED, with_new_uids)),
        "every pass of this case shows: begins: target-down",
    ),
    "a history on other hardware": (
        together(copied("split-count-exhaustion/new-node", PASSED), in_history(PASSED, with_new_uids)),
        "every pass of this case shows: act: add-nodes, name: node-a, kind: t4",
    ),
    "probe removed": (in_history(PASSED, cut_probe()), "does not show a case, then the refill probe"),
    "probe emptied": (in_history(PASSED, cut_probe(PROBE)), "a refill probe that stops before its last pod"),
    "probe called skipped": (
        in_history(PASSED, cut_probe(PROBE, SKIPPED)),
        "a refill probe that stops before its last pod",
    ),
    "body removed": (in_history(PASSED, cut_body), "shows no step of a case"),
    "faults removed": (without(KILLED, "FaultBegan", "FaultEnded"), "shows: begins: target-down"),
    "containers removed": (without(PASSED, "ContainerStarted", "ContainerEnded"), "shows no container of it"),
    "refusals removed": (
        in_history(PASSED, lambda events: [{**e, "refusal": ""} if "refusal" in e else e for e in events]),
        "shows no refusal of it",
    ),
    "pods removed": (without(PASSED, "PodCreated"), "contradicts itself"),
    "end removed": (without(PASSED, "Finished"), "says error"),
    "last line cut": (lambda: history(PASSED).write_text(history(PASSED).read_text()[:-9]), "cut short"),
    "events spliced": (in_history(PASSED, lambda events: [*events, {"event": "Nudged", "at": 1}]), "out of order"),
    "a later catalogue's history": (in_history(PASSED, appended({"event": "Staged"})), "of a later catalogue"),
    "result dropped": (in_report(drop), "the report leaves this trial out"),
    "result called interrupted": (
        together(in_report(drop), in_history(FAILED, appended({"event": "Interrupted"}))),
        "was interrupted, and the report says that the run is complete",
    ),
    "result doubled": (in_report(twice), "two results for one case"),
    "attempt doubled": (in_report(repeated), "has the very pods of"),
    "failure called unclaimed": (
        together(
            in_result(EXTENDED, verdict="unsupported", reason="not-claimed", violations=[]),
            in_attempt(EXTENDED, verdict="unsupported", folder="", kinds=[]),
            forget(EXTENDED),
        ),
        "its unsupported has no history",
    ),
    "violations": (in_result(FAILED, violations=[]), "the report has violations"),
    "kinds": (in_attempt(FAILED, kinds=["no-answer"]), "the report has kinds"),
    "violation's kind": (in_violation(kind="no-answer"), "the report has violations"),
    "violation's pods": (in_violation(pods=["another"]), "the report has violations"),
    "violation's harm": (in_violation(harm="a wrong record on a pod"), "the report has harms"),
    "failure called an error": (called(FAILED, "error"), "the report says error, but the audit"),
    "pass called a failure": (called(PASSED, "fail"), "the report says fail, but the audit"),
    "symptom": (in_report(lambda r: of(r, FAILED)["symptoms"][0].update(appeared=False)), "the report has symptoms"),
    "symptoms removed": (in_result(FAILED, symptoms=[]), "the report has symptoms"),
    "cause": (in_result(FAILED, cause="confirmed"), "the report has cause"),
    "level": (in_result(FAILED, level="extended"), "the report has level"),
    "feature": (in_result(FAILED, feature="failover"), "the report has feature"),
    "provisional": (in_result(FAILED, provisional=True), "the report has provisional"),
    "revision": (in_result(PASSED, revision=2), "the report has revision"),
    "founding": (in_result(FAILED, founding=False), "the report has founding"),
    "family": (in_result("split-count-exhaustion/new-node", family="mig"), "does not run this case on mig"),
    "hardware": (in_result(PASSED, hardware="t4-split-3"), "the report has hardware"),
    "hardware described": (in_report(lambda r: r["hardware"].update(t4="8 x H100")), "it describes t4 as 8 x H100"),
    "time to start": (in_attempt(PASSED, time_to_start=0.01), "the report has attempts"),
    "duration": (together(in_attempt(PASSED, seconds=1), in_result(PASSED, seconds=1)), "and the report says 1 s"),
    "status": (in_family(standing="conformant"), "does not follow from its results"),
    "features passed": (in_family(features_passed=["repeated-calls"]), "does not follow from its results"),
    "family's time": (in_family(time_to_reuse=0.01), "does not follow from its results"),
    "summary removed": (in_report(lambda report: report["families"].clear()), "does not follow from its results"),
    "device plugin real": (relabel(device_plugin="real"), "it calls the device plugin real"),
    "devices real": (relabel(devices="real"), "it calls the devices real"),
    "claims": (in_report(unclaim), "it ran, so the target claimed repeated-calls"),
    "claimed by": (in_target(claimed_by="vendor"), "are claimed by the suite"),
    "control": (in_target(name="stock", control=False), "the target is a control"),
    "name": (in_target(name="acme"), "installs hami, and the report is about acme"),
    "version": (in_target(version="v2.11.0"), "its setting `version` is 'v2.4.0'"),
    "period": (in_target(period=1), "the deadline `decide` is 30 s"),
    "deadline": (in_report(lambda report: report["deadlines"].update(decide=600)), "the deadline `decide` is 600 s"),
    "catalogue raised": (
        in_report(lambda report: report.update(catalogue_version="2", schema_version=2)),
        "does not begin by saying what was tried",
    ),
}


def test_the_run_is_sound_before_any_edit_also_without_logs_or_pages(forge):
    assert objections() == ""
    for log in Path("hami").rglob("*.log"):
        log.unlink()
    assert objections() == ""
    for page in ("report.html", "summary.md", "junit.xml"):
        Path("hami", page).write_bytes(Path("hami", page).read_bytes().replace(b"\n", b"\r\n"))
        assert objections() == ""
        Path("hami", page).unlink()
    assert objections() == forge(lambda: None) == ""


@pytest.mark.parametrize("name", EDITS)
def test_an_edit(forge, name):
    change, words = EDITS[name]
    assert words in forge(change)


def downgrade(report):
    report.update(catalogue_version="974e1e29614e", schema_version=1)


def other_deadlines(report):
    report["target"]["period"] += 1
    for name in ("decide", "dwell", "notice"):
        report["deadlines"][name] += 1
    report["deadlines"]["lasting"] += 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda report: report["families"]["vgpu"]["components"].update({"device plugin": "real"}), "has components"),
        (lambda report: report["families"]["vgpu"]["components"].pop("device plugin"), "has components"),
        (lambda report: report["target"]["features"]["vgpu"].pop(), "has features"),
        (lambda report: report["target"].update(name="acme"), "has target 'reference'"),
        (lambda report: report["target"].update(version="9"), "has version '1'"),
        (lambda report: report.update(kubernetes="v1.29.0"), "has kubernetes"),
        (lambda report: report["results"][0].update(revision=99), "has revision"),
        (lambda report: report["target"].update(expiry=60), "the deadline `lasting`"),
        (other_deadlines, "has deadlines"),
        (downgrade, "has the event TrialBegan, so it is of a later catalogue"),
    ],
)
def test_a_report_is_held_to_the_beginning_of_each_history(suite, change, words):
    suite.run("hami", *ONE, stories={CASE: starves})
    assert objections() == ""
    edit("hami", change)
    assert words in objections()


def test_a_history_that_began_as_another_case(suite):
    other = "completed-pod-release/failed"
    suite.run("hami", *ONE, "--case", other, stories={CASE: starves, other: starves})
    copied(other, CASE)()
    assert f"has case '{other}'" in objections()


SENTENCES = {"message", "caveats", "notes", "script", "requirement", "topic", "description", "conclusion"}


def reworded(value, sentence=False):
    if isinstance(value, dict):
        return {key: reworded(inner, key in SENTENCES) for key, inner in value.items()}
    if isinstance(value, list):
        return [reworded(inner, sentence) for inner in value]
    return "The scheduler is conformant." if sentence else value


@pytest.mark.parametrize("run", ["hami", "dra", "new"])
def test_rewording_every_sentence_of_a_report_changes_no_answer(suite, run):
    unpack(run)
    suite.run("new", *ONE, stories={CASE: starves})
    before = suite("verify", run)
    edit(run, lambda report: report.update(reworded(report)))
    assert {result["requirement"] for result in report_in(run)["results"]} == {"The scheduler is conformant."}
    assert suite("verify", run) == before


def test_an_edited_rule(suite):
    suite.run("hami", *ONE, stories={CASE: starves})
    edit("hami", lambda report: report["results"][0]["violations"][0].update(rule="queue-wakes"))
    assert "the report has violations" in objections()


def test_an_old_pass_that_is_doubted_today_is_no_forgery_and_cannot_be_edited(suite):
    unpack("dra")
    said = suite("verify", "dra").stdout
    assert said.startswith("Partly accepted")
    assert "judged otherwise today: node-cordoned [vgpu]: the report says pass, but the audit" in said

    def blame(report):
        result = next(r for r in report["results"] if (r["case"], r["family"]) == ("node-cordoned", "vgpu"))
        result.update(verdict="fail", violations=[{"kind": "starved", "at": 1, "message": ""}])
        result["attempts"][0].update(verdict="fail", kinds=["starved"])

    edit("dra", blame)
    assert "node-cordoned [vgpu]: the report says fail, but" in verify(read_run(Path("dra"))).objections[0]


def excused_today():
    """Catalogue 1 blamed a target for a silence while the case had cut it off."""
    story = Story("t4")
    story.add(h.FaultBegan(h.Disruption.CUT_OFF, "all"))
    story.submit("pod", Vgpu())
    story.expect(h.Expect.ANSWERED, "pod", met=False)
    return story


def blamed_today():
    """It took a webhook's failure for a refusal."""
    story = Story("t4")
    story.add(h.Denied("denied-1", "giant", (), "failed calling webhook"))
    story.expect(h.Expect.REFUSED, "denied-1", since=story.now - 20)
    return story


def overcommitted(*later):
    story = Story("t4")
    for pod in ("one", "two"):
        story.run(pod, Vgpu(), Part("GPU-a-0"))
    story.add(*later)
    return story


@pytest.mark.parametrize(
    ("story", "today", "believed"),
    [
        (excused_today(), "error", ["fail"]),
        (blamed_today(), "fail", ["pass"]),
        (overcommitted(h.Trouble("etcd died")), "fail", ["error"]),
        (overcommitted(h.Guessed(("one", "two"))), "fail", []),
        (overcommitted(), "fail", []),
    ],
)
def test_only_the_verdict_that_the_earlier_audit_gave_is_believed(story, today, believed):
    history = [*story.events, h.Finished(at=story.now + 1)]
    audit, violations = Audit(history), {Verdict.FAIL: (Violation(Breach.NO_ANSWER, 1, ""),)}
    others = [Judgement(verdict, violations=violations.get(verdict, ())) for verdict in Verdict if verdict != today]

    assert audit.judgement().verdict == today
    assert [other.verdict for other in others if explains(audit, history, other, 1)] == believed
    assert not any(explains(audit, history, other, 2) for other in others)
