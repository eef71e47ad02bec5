"""The format of a target file. The docstrings become its JSON Schema's descriptions and its reference page."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from conformance.files.documents import Document, only_version
from conformance.files.families import KnownFamily
from conformance.model.deadlines import MAX_EXPIRY, MAX_PERIOD
from conformance.model.errors import suggestion
from conformance.model.features import FEATURES
from conformance.model.hardware import Family
from conformance.targets.spec import placeholders

SCHEMA_VERSION = 1
_OF_THE_HOST = ("usr", "bin", "sbin", "lib", "lib64", "proc", "dev")
SERVICE_URL = re.compile(
    r"(?P<scheme>https?)://(?P<name>[-a-z0-9]+)\.(?P<namespace>[-a-z0-9]+)\.svc:(?P<port>\d+)(?P<path>/.*)?"
)


def _feature(name: str) -> str:
    if name not in FEATURES:
        raise ValueError(f"there is no feature {name!r}; {suggestion(name, FEATURES)}")
    return name


def _lease(name: str) -> str:
    if not re.fullmatch(r"[-a-z0-9]+/[-.a-z0-9]+", name):
        raise ValueError(f"{name!r} is not of the form NAMESPACE/NAME")
    return name


def _as_typed(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Feature = Annotated[str, AfterValidator(_feature), Field(json_schema_extra={"enum": list(FEATURES)})]
Text = Annotated[str, BeforeValidator(_as_typed, json_schema_input_type=str | float | bool)]
Name = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=40)]
Patterns = Annotated[list[Text], BeforeValidator(_as_list, json_schema_input_type=Text | list[Text])]
Lease = Annotated[str, AfterValidator(_lease)]
Period = Annotated[float, Field(ge=0, le=MAX_PERIOD)]


class Identity(Document):
    """What the report says was tested."""

    organization: str
    project: str
    version: Text
    """A release or a commit. It may be a placeholder such as `${settings.version}`.
    The word `kubernetes` stands for the cluster's version."""
    url: str = ""


class InImage(Document):
    """Where a program is in a container image, for users who hold the image and not the binary."""

    setting: str = ""
    """The setting that names the image: one of type `image`, or that of another program when it is given an image.
    The program's own setting may also name an image."""
    paths: Annotated[list[str], Field(min_length=1)]
    """The program is the first of these that the image has."""
    optional: bool = False
    """Whether the target can do without it. It then stays empty if the image of `setting` lacks it, which the run
    says, or with `--set NAME=`."""


class Setting(Document):
    """A value that `--set NAME=VALUE` overrides and `${settings.NAME}` reads.

    A path that you type is relative to the working directory, and one in the file is relative to the file.
    """

    description: str = ""
    """Shown when a required setting is missing."""
    type: Literal["text", "program", "path", "image"] = "text"
    """A program is an executable's path or its name on PATH; reports carry its hash. A path must exist.
    An image is a reference, or the path of a saved image."""
    in_image: InImage | None = None
    """For a program: where to take it from if it is not given."""
    default: Text | list[Text] | None = None
    """Without one, the setting is required. If it is a list, `--set` splits its value at spaces.
    It may use `${here}` and `${python}`."""
    choices_from: list[Text] = []
    """A command that prints the valid values as a JSON list of objects with a `name`."""
    public: bool | list[Text] = False
    """Whether reports may store its text, or patterns such as `--policy=*` for the entries that they may store.
    Any other text is [withheld](../reports.md#paths-and-secrets), since it could be a secret."""


class Component(Document):
    """One process of the target. It must stay in the foreground.

    It starts in an empty folder, which is also its `HOME` and `TMPDIR`. It gets `KUBECONFIG` and `TZ=UTC`, and of your
    variables only `PATH`, `LD_LIBRARY_PATH`, `PYTHONPATH` and `LANG`. On the local cluster it has no network but
    loopback. Cases stop it with SIGKILL; an uninstall sends SIGTERM and waits 5 s.
    """

    name: Name
    """Also names its log and its identity to the API."""
    command: Annotated[list[Text], Field(min_length=1)]
    """No shell reads it. The first word is an absolute path or a name on PATH."""
    election_flags: list[Text] = []
    """Added to the command while a standby runs, for a program that follows the lease of its `kube_scheduler`.
    Each replica then has a host name of its own, as a pod does. This needs user namespaces, on kind too."""
    per: Literal["cluster", "node"] = "cluster"
    """`node` runs a copy on each accelerator node, which dies with that node."""
    env: dict[str, Text] = {}
    """Its further variables."""
    in_cluster: bool = False
    """For a program that reads no kubeconfig. It gets `KUBERNETES_SERVICE_HOST` and `_PORT`, and a service account's
    files in a /var/run of its own. This needs user namespaces, on kind too."""
    files: dict[str, Text] = {}
    """Written below its working directory before it starts: relative path to content."""
    own_etc: bool = False
    """For a program with a fixed path there: the `files` below `etc/` are all of its /etc. It needs user namespaces."""
    nvml: bool = False
    """For a program with `per: node`: where the real `device_plugin` runs, it gets the node's NVML library too."""
    ready: Text = ""
    """`HOST:PORT` that must accept, or a URL that must answer 2xx. By default, its first request to the API."""
    ready_log: Text = ""
    """Words that it must also have logged since it started. A standby need not log them."""
    metrics: Text = ""
    """The URL of its metrics. Some trials scrape it without pause, which must do it no harm."""

    @field_validator("files")
    @classmethod
    def _stay_inside(cls, files: dict[str, str]) -> dict[str, str]:
        if outside := [name for name in files if name.startswith("/") or ".." in name.split("/")]:
            raise ValueError(f"{outside[0]!r} must be a path below the component's working directory")
        return files

    @model_validator(mode="after")
    def _driver_is_on_nodes(self) -> Self:
        if self.nvml and self.per != "node":
            raise ValueError("nvml: only a component with `per: node` has a driver to call")
        return self


class DevicePluginSection(Document):
    """The target's own device plugin, which runs on each node over the suite's NVML library in place of a stand-in.

    If the file has a setting `plugin` and that is empty, the stand-in runs. The plugin has a root of its own, with
    the host's `/usr` read-only and the node's `/var/lib/kubelet`. It gets `NODE_NAME`, `KUBECONFIG` and a service
    account's files. Of the placeholders it has `here`, `python`, `host`, `kubeconfig`, `node.name`, ports and settings.
    """

    command: Annotated[list[Text], Field(min_length=1)]
    """No shell reads it. The first word is an absolute path or a name on PATH."""
    sidecar: list[Text] = []
    """The command of a second program in the same root, which starts once the first is ready. If either exits, both
    restart. `${plugin.program}` is the name by which it finds this node's plugin among the processes."""
    serves_claims: bool = False
    """Whether it is a DRA driver. It is then ready once its node has a ResourceSlice, and needs the local cluster."""
    ready_log: Text = ""
    """Words that it logs each time that it has met a kubelet. Without them, a device plugin is ready once the kubelet
    has heard of its devices."""
    env: dict[str, Text] = {}
    """Its further variables."""
    files: dict[str, Text] = {}
    """Written into its root before it starts: absolute path to content."""
    families: list[Literal["vgpu", "mig", "gpu"]] = ["vgpu", "mig", "gpu"]
    """The others keep the stand-in."""
    features: list[Feature] = []
    """Claimed, with `own-plugin`, where it runs."""
    restart_after_changes: bool = True
    """Whether it lists the cards only at its start. It is then restarted, as an operator would, after a case has
    added, removed, resized or reset one."""
    allocate_needs: Literal["nothing", "pod-write", "driver"] = "nothing"
    """What a case can refuse to make an Allocate call fail: its write to the pod, or its looking a card up by UUID."""

    @field_validator("files")
    @classmethod
    def _in_its_root(cls, files: dict[str, str]) -> dict[str, str]:
        for name in files:
            if not name.startswith("/") or ".." in name.split("/") or name.split("/")[1] in _OF_THE_HOST:
                raise ValueError(f"{name!r} must be an absolute path outside /{', /'.join(_OF_THE_HOST)}")
        return files


class ExtenderCalls(Document):
    """Where an extender takes its calls."""

    url: str
    """`http://` or `https://`. The certificate is not verified."""
    filter_verb: str = "filter"
    """Empty if it has none."""
    bind_verb: str = "bind"
    """Empty if it has none."""
    node_cache_capable: bool = True
    """Whether it is sent node names and not whole Node objects."""


class Extender(ExtenderCalls):
    """How kube-scheduler calls the target."""

    managed_resources: list[str]
    """A pod that asks for one of these is sent to the extender."""
    prioritize_verb: str = ""
    ignored_by_scheduler: bool = True
    """Whether kube-scheduler leaves the counting of those resources to the extender."""


class KubeScheduler(Document):
    """A stock kube-scheduler of the cluster's version, run as part of the target under `scheduler_name`."""

    extender: Extender | None = None


class Webhook(Document):
    """A mutating webhook for the creation of pods. The target is ready once it changes a pod that asks for a share."""

    url: str
    """It must be `https`, and served with `${tls.cert}` and `${tls.key}`."""
    failure_policy: str = "Fail"
    """`Fail` or `Ignore`, as the product ships it."""
    review_versions: list[str] = ["v1"]
    """The AdmissionReview versions that it takes."""
    routes_pods: bool = True
    """Whether it gives pods their `scheduler_name`. Otherwise the suite does."""


class OtherWebhook(Document):
    """A further admission webhook. It is registered before the components start, and served as `webhook` is."""

    name: Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=100)]
    """That of its configuration object, by which some products look for it."""
    url: str
    """It must be `https`."""
    validating: bool = False
    """Otherwise it mutates."""
    resource: str = "pods"
    """The plural, with its group after a dot, such as `queues.scheduling.volcano.sh`."""
    operations: list[Literal["CREATE", "UPDATE", "DELETE"]] = ["CREATE"]
    failure_policy: Literal["Fail", "Ignore"] = "Fail"


class Batch(Document):
    """How the target is told of gangs and queues. Priorities need nothing here."""

    dialect: str
    """A batch dialect's name, or `file.py:Class` relative to this file."""
    gang_timeout: Annotated[float, Field(ge=0, le=MAX_EXPIRY)] = 0
    """The seconds for which it may keep room for a gang that is not whole, or leave one running, at most 300."""
    slow_rollback: str = ""
    """The name of a timer that rolls a partial gang back and cannot be set that low. A trial that would have to wait
    for it is `unsupported`."""
    defragments: bool = False
    """Whether it evicts pods to gather the free parts of devices. That is then no violation, but it can keep a case
    from its situation, which is an `error`."""


class Helm(Document):
    """A chart, installed under the target's name."""

    chart: str = ""
    """A folder or an archive, relative to this file, or an `oci://` or `https://` address that needs no login.
    `--chart` overrides it."""
    namespace: Name = "kube-system"
    """If the install has to make it, the uninstall deletes it."""
    values: list[str] = []
    """Files of values, relative to this file. Those of `--values` come after them."""


class Build(Document):
    """An image that each run builds with the host's engine. `${pods.image}` names it."""

    dockerfile: str
    context: str
    """Both are relative to this file."""
    args: dict[str, Text] = {}


class PodsSection(Document):
    """The target as its users install it. `--cluster kind` prefers this to `components`."""

    manifests: list[str] = []
    """YAML files relative to this file, in whose strings placeholders are filled in. Globs are allowed.
    Give this or `helm`."""
    helm: Helm | None = None
    build: Build | None = None
    images: dict[str, Text] = {}
    """By the name of a container: the image that replaces its own, unless this is empty."""
    extender: ExtenderCalls | None = None
    """Its `url` is a Service's, such as `http://NAME.NAMESPACE.svc:PORT`. The target is ready once it answers.
    The feature `repeated-calls` needs it."""
    routes_pods: bool = False
    """Whether a webhook among its objects gives pods their `scheduler_name`."""

    @field_validator("extender")
    @classmethod
    def _names_a_service(cls, extender: ExtenderCalls | None) -> ExtenderCalls | None:
        if extender and not SERVICE_URL.fullmatch(extender.url):
            raise ValueError(f"url: {extender.url!r} is not of the form http[s]://NAME.NAMESPACE.svc:PORT[/PATH]")
        return extender

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.manifests) == bool(self.helm):
            raise ValueError("give either manifests or helm")
        return self


class Kubernetes(Document):
    """What it needs of the cluster."""

    minimum: Annotated[Text, Field(pattern=r"^1\.\d+$")] = "1.29"
    """The oldest version that it runs on."""
    feature_gates: list[str] = []
    """Turned on in every component of the cluster."""


class Shares(Document):
    """How the target measures its vGPU shares. The cases ask, and the audit counts, in these terms."""

    memory_unit: Annotated[int, Field(gt=0, le=4096)] = 1
    """The MiB of which it gives only whole multiples. A card's remainder is nobody's."""
    compute: bool = True
    """Whether a share has a percentage of the card's compute."""
    slots: bool = True
    """Whether it limits the number of containers on a card."""
    drains: bool = False
    """Whether it puts no pod on a card while all the pods there are terminating."""


class Caveat(Document):
    """A failure that rests on one of the product's settings. Reports print it beside the verdict."""

    case: str
    """A case's id, for all its variants, or `id/variant`."""
    family: Family | None = None
    """Without one, every family."""
    setting: Annotated[str, Field(min_length=1)]
    """In the product's own words, such as `failurePolicy: Ignore`."""
    text: Annotated[str, Field(min_length=1)]
    """What the verdict is with the other value."""
    when: dict[str, Patterns] = {}
    """It applies only if each of these settings of the file has one of these values. `*` and `?` are wildcards."""
    unless: dict[str, Patterns] = {}
    """It does not apply if any of these settings has one of these values. Of a list, any one item counts."""


class TargetFile(Document):
    """A scheduler under test."""

    schema_version: Annotated[int, only_version(SCHEMA_VERSION)]
    """It is 1."""
    name: Name
    """Lower-case letters, digits and hyphens."""
    extends: list[str] = []
    """Shipped targets whose fields it takes over. A later file's field replaces an earlier one's, but `settings` are
    merged, `prerequisites` and `leases` are joined, and `components` and `webhooks` are joined or replaced by name."""
    identity: Identity
    dialect: str
    """A dialect's name, or `file.py:Class` relative to this file."""
    families: Annotated[list[KnownFamily], Field(min_length=1)]
    """Of those that `conformance list families` shows, or that `--family FILE` brings."""
    moved_families: dict[Family, Family] = {}
    """Each family that it once had, and the one in its place. Whoever still names the old one is told so."""
    family_dialects: dict[KnownFamily, str] = {}
    """Families that speak another dialect."""
    features: list[Feature] = []
    """Claimed for every family. They decide which extended cases are required."""
    family_features: dict[KnownFamily, list[Feature]] = {}
    """Claimed for one family."""
    claimed_by: Literal["vendor", "suite"] = "vendor"
    """`suite`: the features are our reading, so an extended `fail` costs the feature and not the family."""
    control: bool = False
    """A control tests the cases, and is never certified."""
    period: Period = 0
    """The seconds that it may take to notice a change or to retry a pod, at most 60. Added to the deadlines."""
    release_delay: Period = 0
    """The seconds for which it keeps an ended pod's share by design, at most 60.
    Added to the deadline for placing a pod."""
    expiry: Annotated[float, Field(ge=0, le=MAX_EXPIRY)] = 0
    """The seconds of its longest timer, after which it changes its mind by itself, at most 300. A lasting state is
    watched for twice as long. A longer timer of its dialect takes precedence."""
    shares: Shares = Shares()
    batch: Batch | None = None
    caveats: list[Caveat] = []
    """Failures that rest on a setting."""
    kubernetes: Kubernetes = Kubernetes()
    settings: dict[str, Setting] = {}
    upgrade: dict[str, Text] = {}
    """The settings of the version that `upgrade` cases change to. `--set upgrade.NAME=VALUE` adds to them."""
    prerequisites: list[str] = []
    """YAML files of CRDs and other objects, relative to this file, applied before the components start.
    Globs are allowed. An uninstall leaves the CRDs."""
    scheduler_name: str = ""
    """Pods name it themselves, unless a webhook `routes_pods`. By default, the cluster's own scheduler."""
    components: list[Component] = []
    device_plugin: DevicePluginSection | None = None
    leases: list[Lease] = []
    """Each `NAMESPACE/NAME` by which its components elect a leader, when `${elect}` is true. The feature
    `failover` starts two replicas. A `kube_scheduler` needs no entry."""
    replicas: Text = "1"
    """With more than one, a standby runs beside the leader in every trial, and not only in the failover cases."""
    kube_scheduler: KubeScheduler | None = None
    webhook: Webhook | None = None
    webhooks: list[OtherWebhook] = []
    pods: PodsSection | None = None
    listens_everywhere: bool = False
    """It binds a fixed port on every address, so its processes run only inside a local worker's namespaces."""

    def setting(self, key: str) -> Setting:
        """By its key in `--set`. A dialect may derive one that the file does not declare."""
        return self.settings.get(key.removeprefix("upgrade."), Setting())

    def names_the_build(self, key: str) -> bool:
        """Whether a setting is a program, an image, a path or a version."""
        versions = {name.removeprefix("settings.") for _, name in placeholders.names_in(self.identity.version)}
        return self.setting(key).type != "text" or key.removeprefix("upgrade.") in {"version", "protocol", *versions}

    @property
    def routes_pods(self) -> bool:
        """Whether a webhook gives pods their `scheduler_name`."""
        return self.webhook.routes_pods if self.webhook else bool(self.pods and self.pods.routes_pods)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [component.name for component in self.components] + ["kube-scheduler"] * bool(self.kube_scheduler)
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"components: two are named {twice[0]!r}")
        if self.kube_scheduler and self.scheduler_name in ("", "default-scheduler"):
            raise ValueError("scheduler_name: kube_scheduler needs a name other than the cluster's own scheduler's")
        if self.pods and names and self.pods.routes_pods != bool(self.webhook and self.webhook.routes_pods):
            raise ValueError("pods.routes_pods: it must agree with webhook.routes_pods")
        for field, name in placeholders.names_in(self.model_dump()):
            if not field.startswith("pods.") and name in placeholders.OF_PODS:
                raise ValueError(f"{field}: ${{{name}}} means something only under `pods`")
        return self
