schema_version: 1
name: cards
identity: {organization: Example, project: cards, version: 1.0}
dialect: cards.py:Cards
families: [vgpu]
settings:
  binary: {type: program, description: The extender.}
scheduler_name: cards-scheduler
components:
  - name: extender
    command: ["${settings.binary}", "--listen=${host}:${port.http}"]
    ready: ${host}:${port.http}
kube_scheduler:
  extender:
    url: http://${host}:${port.http}
    managed_resources: [example.com/card, example.com/memory, example.com/compute]
