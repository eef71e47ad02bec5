# HAMi's scheduler and webhook as a host process, wired as its chart wires them.
schema_version: 1
name: hami
identity:
  organization: Project-HAMi
  project: HAMi
  version: ${settings.version}
  url: https://github.com/Project-HAMi/HAMi
dialect: hami
families: [vgpu, neuron]
family_dialects: {neuron: neuron}
features: [repeated-calls, multi-container, init-containers, sidecars, node-plugin, allocate-call, annotation-state,
           upgrade]
family_features:
  vgpu: [memory-percentage, quota, device-health, hot-plug]
claimed_by: suite
# It reads its nodes on a fixed tick.
period: 15
settings:
  binary:
    description: HAMi's `scheduler` program. Or give `image`.
    type: program
    in_image: {setting: image, paths: [/k8s-vgpu/bin/scheduler]}
  image:
    description: An image of HAMi, or a saved one, from which the program is taken.
    type: image
    default: ""
  version:
    description: The release, for a build that does not say. It decides the protocol of the node side.
    default: ""
  flags:
    description: Further flags of the program.
    default: []
  scheduler_name:
    description: The name that its webhook gives to pods.
    default: hami-scheduler
  split_count:
    description: How many containers may share a card.
    default: 10
  webhook_policy:
    description: What becomes of a pod while the webhook is down, Ignore or Fail.
    default: Ignore
  device_config:
    description: The text of its device configuration.
    default: |
      nvidia:
        resourceCountName: nvidia.com/gpu
        resourceMemoryName: nvidia.com/gpumem
        resourceMemoryPercentageName: nvidia.com/gpumem-percentage
        resourceCoreName: nvidia.com/gpucores
        resourcePriorityName: nvidia.com/priority
        defaultMemory: 0
        defaultCores: 0
        defaultGPUNum: 1
        memoryFactor: 1
      awsneuron:
        resourceCountName: aws.amazon.com/neuron
        resourceCoreName: aws.amazon.com/neuroncore
scheduler_name: ${settings.scheduler_name}
components:
  - name: extender
    command:
      - ${settings.binary}
      - --http_bind=${host}:${port.https}
      - --metrics-bind-address=${host}:${port.metrics}
      - --cert_file=${tls.cert}
      - --key_file=${tls.key}
      - --scheduler-name=${settings.scheduler_name}
      - ${settings.flags}
    files:
      device-config.yaml: ${settings.device_config}
    ready: https://${host}:${port.https}/healthz
kube_scheduler:
  extender:
    url: https://${host}:${port.https}
    managed_resources:
      - nvidia.com/gpu
      - nvidia.com/gpumem
      - nvidia.com/gpumem-percentage
      - nvidia.com/gpucores
      - nvidia.com/priority
      - aws.amazon.com/neuron
      - aws.amazon.com/neuroncore
webhook:
  url: https://${host}:${port.https}/webhook
  failure_policy: ${settings.webhook_policy}
  review_versions: [v1beta1]
