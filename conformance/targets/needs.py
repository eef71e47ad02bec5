"""What a target asks of a back end."""

from conformance.backends.backend import ImageBuild
from conformance.targets.artifacts.charts import open_chart
from conformance.targets.pods.packaging import Package
from conformance.targets.spec.target import Target


class TargetNeeds:
    def __init__(self, target: Target) -> None:
        self._target, file = target, target.file
        self.name, self.minimum_kubernetes = file.name, file.kubernetes.minimum
        self.kube_scheduler, self.pods = bool(file.kube_scheduler), bool(file.pods)

    def images(self, kubernetes: str) -> tuple[list[str], list[str]]:
        return _images_of(self._target, kubernetes), _images_of(self._target.upgrade, kubernetes)

    def record_digest(self, image: str, digest: str) -> None:
        """Among the target's `artifacts`, under the setting that names the image if one does."""
        settings = {value: name for name, value in self._target.settings.items() if isinstance(value, str)}
        self._target.artifacts[settings.get(image, image)] = digest


def image_build(target: Target) -> ImageBuild | None:
    if not (target.file.pods and (build := target.file.pods.build)):
        return None
    package = Package(target)
    return ImageBuild(
        target.file.name,
        package.path(build.dockerfile, "build.dockerfile"),
        package.path(build.context, "build.context"),
        {key: package.filled(text) for key, text in build.args.items()},
    )


def _images_of(target: Target | None, kubernetes: str) -> list[str]:
    """Those that come from the host. Reading the manifests or the chart here shows their mistakes early."""
    if target is None or target.file.pods is None:
        return []
    package = Package(target)
    image_build(target)
    if package.section.helm is None:
        objects = package.manifests()
    else:
        with open_chart(package.chart(), release=target.file.name, kubernetes=kubernetes) as chart:
            objects = chart.render(package.values())
    return [image for image in package.images(objects) if not image.startswith("${pods.")]
