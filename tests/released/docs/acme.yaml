schema_version: 1
name: acme
identity: {organization: Acme, project: acme-scheduler, version: 1.10}
dialect: reference
families: [vgpu]
features: [multi-container]
settings:
  binary: {type: program}
  flags: {default: []}
scheduler_name: acme-scheduler
components:
  - name: extender
    command: ["${settings.binary}", extender, "--listen=${host}:${port.http}", "${settings.flags}"]
    ready: ${host}:${port.http}
  - name: agent
    per: node
    command: ["${settings.binary}", agent, "--node=${node.name}", "--driver=${node.driver}"]
kube_scheduler:
  extender:
    url: http://${host}:${port.http}
    managed_resources: [nvidia.com/gpu, nvidia.com/gpumem, nvidia.com/gpumem-percentage, nvidia.com/gpucores]
