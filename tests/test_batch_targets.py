"""What a target is told of gangs and queues, and the target files that build on others."""

import sys
from dataclasses import replace
from unittest.mock import Mock

import pytest

from conformance.dialects.api import BatchDialect, CannotExpressError, Context, Write
from conformance.dialects.batch.kai import KaiBatch
from conformance.dialects.batch.koordinator import KoordinatorBatch
from conformance.dialects.batch.kueue import KueueBatch
from conformance.dialects.kai import Kai
from conformance.dialects.koordinator import Koordinator
from conformance.dialects.stock import Stock
from conformance.dialects.volcano import Volcano
from conformance.files import bundled
from conformance.files.syntax import yaml_data
from conformance.harness.manifests import Manifests, PodOptions, named
from conformance.harness.recorder import Recorder
from conformance.harness.tenancy import Tenancy, check_tree
from conformance.harness.workloads import Workloads
from conformance.model.batch import Gang, Queue
from conformance.model.deadlines import Deadlines
from conformance.model.errors import HarnessError, UsageError
from conformance.model.history import Inventory
from conformance.model.share import Container, Selection, Vgpu
from conformance.targets.spec.loading import load_target, read_target_file

CONTEXT = Context(api=None, settings={}, pods_on=list, guessed=print)
T4, CARD, HALF = bundled.hardware("4xt4"), Vgpu(15360), Vgpu(7680)
TREE = [
    Queue("division", CARD, guarantee=3, limit=3),
    Queue("team", CARD, guarantee=1, limit=2, parent="division"),
]


def pod_for(devices, batch, *shares, **options):
    manifests = Manifests("trial", "image", "theirs", batch=batch(devices))
    return manifests.pod("pod", named(shares), PodOptions(**options), devices, T4)


def test_plain_kubernetes_has_priorities_and_no_gangs():
    pod, (needed,) = pod_for(Volcano(CONTEXT), BatchDialect, CARD, priority=2)
    assert pod["spec"]["priorityClassName"] == needed["metadata"]["name"]
    assert 50 < needed["value"] < 100

    with pytest.raises(CannotExpressError, match="priority and nothing else"):
        pod_for(Volcano(CONTEXT), BatchDialect, CARD, gang=Gang("job", 2))


def test_kueues_quotas_add_up_to_the_cluster_and_no_more():
    objects = KueueBatch(Volcano(CONTEXT)).queue_objects(TREE, Queue("", CARD, guarantee=4), T4)

    cards = {
        (each["kind"], each["metadata"]["name"]): group["flavors"][0]["resources"][0]
        for each in objects
        for group in each["spec"].get("resourceGroups", ())
    }
    assert {key: (quota["nominalQuota"], quota.get("borrowingLimit")) for key, quota in cards.items()} == {
        ("Cohort", "division"): ("2", "0"),
        ("ClusterQueue", "team"): ("1", "1"),
        ("ClusterQueue", "batch"): ("1", None),
    }


def test_the_clusters_size_is_not_told_in_the_cards_that_one_pod_selects():
    def tenancy_for(batch):
        target = Mock(batch=Mock(admits_by_quota=batch.admits_by_quota, queue_objects=Mock(return_value=[])))
        recorder = Recorder()
        recorder.record(Inventory("node-a", T4))
        return Tenancy(Mock(), target, Mock(recorder=recorder, deadlines=Deadlines()), Mock()), target.batch

    choosy = replace(CARD, cards=Selection(ids=(T4.devices[0].id,)))
    tenancy, batch = tenancy_for(KaiBatch)
    tenancy.count_in(choosy)
    tenancy.reconcile()
    assert batch.queue_objects.call_args.args[1].guarantee == 4

    with pytest.raises(CannotExpressError, match="admits by a quota"):
        tenancy_for(KueueBatch)[0].count_in(choosy)


def test_the_clusters_size_is_told_in_the_first_share_that_a_pod_has():
    batch = Mock(queue_objects=Mock(return_value=[]))
    target = Mock(batch=batch, observer=Mock(workloads={}, options={}), unit=Mock(return_value=Vgpu(6144)))
    target.manifests.pod.return_value = {"kind": "Pod", "metadata": {"name": "pod", "labels": {}}}, []
    target.manifests.namespace.return_value = []
    recorder = Recorder()
    recorder.record(Inventory("node-a", T4))
    workloads = Workloads(Mock(), target, Mock(hardware=T4), Mock(recorder=recorder, deadlines=Deadlines()))

    workloads._prepare("plain", named([Container()]), PodOptions(priority=0))
    workloads._prepare("whole", named([CARD]), PodOptions(priority=0))

    assert batch.queue_objects.call_args.args[1] == Queue("", CARD, guarantee=4)


def test_kai_is_asked_for_a_fraction_by_annotation_and_for_a_card_by_limit():
    fraction, _ = pod_for(Kai(CONTEXT), KaiBatch, HALF)
    card, _ = pod_for(Kai(CONTEXT), KaiBatch, CARD)

    assert fraction["metadata"]["annotations"]["gpu-memory"] == "7680"
    assert [pod["spec"]["containers"][0]["resources"]["limits"] for pod in (fraction, card)] == [
        {},
        {"nvidia.com/gpu": "1"},
    ]
    with pytest.raises(CannotExpressError, match="no other container"):
        pod_for(Kai(CONTEXT), KaiBatch, HALF, CARD)


def test_where_cards_are_not_shared_a_part_of_one_cannot_be_asked_for():
    dialect = Stock(replace(CONTEXT, settings={"sharing": "none"}))
    cards = dialect.configure(T4)

    assert dialect.limits(replace(CARD, count=2), cards) == {"nvidia.com/gpu": 2}
    with pytest.raises(CannotExpressError, match="not shared"):
        dialect.limits(HALF, cards)


def test_koordinator_is_not_asked_to_keep_a_share_from_a_pods_other_containers():
    with pytest.raises(CannotExpressError, match="to a whole pod"):
        pod_for(Koordinator(CONTEXT), BatchDialect, Container(), HALF)


def test_koordinator_preempts_as_its_chart_sets_it_to():
    (scheduler,) = read_target_file("koordinator")[1].components
    (config,) = yaml_data.as_kubernetes(scheduler.files["config.yaml"], "config.yaml")
    (profile,) = config["profiles"]
    args = {plugin["name"]: plugin["args"] for plugin in profile["pluginConfig"]}
    post_filter = profile["plugins"]["postFilter"]

    assert args["Coscheduling"] == {"enablePreemption": True, "awareNetworkTopology": True}
    assert "--enable-network-topology-manager=true" in scheduler.command
    assert post_filter["disabled"] == [{"name": "*"}]
    assert [plugin["name"] for plugin in post_filter["enabled"]] == ["Reservation", "Coscheduling", "ElasticQuota"]


@pytest.mark.parametrize(("protected", "label"), [(True, "false"), (False, None)])
def test_koordinator_is_told_of_a_protected_pod_by_the_label_that_all_its_evictions_heed(protected, label):
    pod, _ = pod_for(Koordinator(CONTEXT), KoordinatorBatch, CARD, priority=0, protected=protected)
    assert pod["metadata"]["labels"].get("quota.scheduling.koordinator.sh/preemptible") == label


def test_kais_quota_is_in_cards():
    *_, team = KaiBatch(Kai(CONTEXT)).queue_objects([Queue("team", HALF, limit=3)], Queue("", HALF), T4)
    assert team["spec"]["resources"]["gpu"] == {"quota": 0, "limit": 1.5, "overQuotaWeight": 1}


@pytest.mark.parametrize(
    ("method", "path", "evicts"),
    [
        ("DELETE", "/api/v1/namespaces/team/pods/job", True),
        ("POST", "/api/v1/namespaces/team/pods/job/eviction", True),
        ("POST", "/api/v1/namespaces/team/pods/job/binding", False),
        ("DELETE", "/api/v1/namespaces/team/configmaps/job", False),
    ],
)
def test_an_eviction_is_a_deletion_or_a_call_of_the_eviction_api(method, path, evicts):
    write = Write.of("scheduler", method, path, b"")
    assert (write.evicts, write.namespace, write.name) == (evicts, "team", "job")


@pytest.mark.parametrize(
    ("queues", "said"),
    [
        (TREE[1:], "queue team: parent: there is no queue division"),
        ([Queue("loop", CARD, parent="loop")], "its own ancestor"),
        ([Queue("team", CARD, guarantee=2, limit=1)], "between 0 and its limit"),
        ([Queue("team", Vgpu(count=2))], "its count must be 1"),
    ],
)
def test_queues_that_make_no_sense_are_named(queues, said):
    with pytest.raises(HarnessError, match=said):
        check_tree(queues)


def test_a_target_over_another_has_the_processes_and_settings_of_both():
    file = read_target_file("kueue-hami")[1]

    assert [component.name for component in file.components] == ["kueue", "extender"]
    assert {"kueue", "binary"} <= file.settings.keys()
    assert (file.dialect, file.batch.dialect, file.families) == ("hami", "kueue", ["vgpu"])


def test_a_target_over_another_is_named_by_the_versions_of_both(tmp_path):
    crds = tmp_path / "config/components/crd/bases"
    crds.mkdir(parents=True)
    (crds / "none.yaml").write_text("{apiVersion: v1, kind: Namespace, metadata: {name: kueue}}")
    programs = {"kueue": sys.executable, "binary": sys.executable, "source": str(tmp_path)}

    target = load_target("kueue-hami", programs | {"kueue_version": "v0.19.2", "version": "v2.10.0"})

    assert target.version == "v0.19.2 over v2.10.0"


def test_a_component_is_replaced_by_name_and_a_setting_is_merged():
    file = read_target_file("volcano-cards")[1]

    assert sorted(component.name for component in file.components) == ["controller", "scheduler", "webhook"]
    assert file.settings["vgpu"].default == "false"
    assert "deviceshare" in file.settings["vgpu"].description


def test_a_target_that_extends_the_control_is_no_control_and_needs_a_name(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("schema_version: 1\nextends: [stock]\n")
    with pytest.raises(UsageError, match=r"mine\.yaml: name: "):
        read_target_file(str(path))

    path.write_text(path.read_text() + "name: mine\n")
    assert not read_target_file(str(path))[1].control


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("extends: stock", "extends: expected a list"),
        ("extends: [stok]", "extends: no target 'stok' is shipped; the nearest is 'stock'"),
        ("extends: [reference]", "extends: reference is installed from files beside it"),
        ("extends: [stock]\nfeatures: [gangs]", "batch: is missing, and the feature gangs needs it"),
        (
            "extends: [stock]\nbatch: {dialect: queue}",
            "batch.dialect: there is no dialect 'queue'; the nearest is 'kueue'",
        ),
        ("extends: [stock]\nbatch: {dialect: kueue, gang_timeout: 301}", "batch.gang_timeout: "),
        ("extends: [stock]\nwebhooks: [{name: mine, url: 'http://x'}]", r"webhooks\[0\].url: .* https://"),
        ("extends: [kueue]\ncomponents: [3]", r"components\[1\]: "),
    ],
)
def test_a_mistake_names_the_file_and_the_field(tmp_path, lines, said):
    (path := tmp_path / "mine.yaml").write_text(f"schema_version: 1\nname: mine\n{lines}\n")
    with pytest.raises(UsageError, match=rf"mine\.yaml: {said}"):
        read_target_file(str(path))
