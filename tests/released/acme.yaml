schema_version: 1
name: acme
identity:
  organization: Acme
  project: acme-scheduler
  version: 1.10
dialect: reference
families: [vgpu]
features: [multi-container]
period: 5
settings:
  binary: {type: program, description: The scheduler extender.}
scheduler_name: acme-scheduler
components:
  - name: extender
    command: ["${settings.binary}", "--listen=${host}:${port.http}"]
    ready: http://${host}:${port.http}/healthz
kube_scheduler:
  extender:
    url: http://${host}:${port.http}
    managed_resources: [nvidia.com/gpu, nvidia.com/gpumem, nvidia.com/gpumem-percentage, nvidia.com/gpucores]
