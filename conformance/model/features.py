"""What a target may claim. An extended case binds only the targets that claim its feature."""

OWN_PLUGIN = "own-plugin"
LARGE_CLUSTERS = "large-clusters"
FEATURES = {
    "repeated-calls": "Its extender is unharmed by a filter or bind call for a pod that is already bound.",
    "slices-on-demand": "It makes a MIG slice for a pod and destroys it afterwards.",
    "multi-container": "Several containers of a pod may each ask for a share.",
    "init-containers": "An init container may ask for a share, and the pod is charged what runs at once.",
    "sidecars": "A native sidecar may ask for a share.",
    "memory-percentage": "vGPU memory may be given as a percentage of the card.",
    "quota": "It enforces a ResourceQuota on vGPU memory.",
    "selection": "A pod may allow or bar models of card.",
    "selection-by-id": "A pod may allow or bar single cards.",
    "selection-by-numa": "A pod may demand that a container's cards are on one NUMA node.",
    "device-health": "It follows the health of single devices.",
    "hot-plug": "It follows devices that are added, removed or resized on a live node.",
    "node-plugin": "Devices reach containers through a kubelet plugin, which can die or restart.",
    "allocate-call": "That plugin is a device plugin, whose Allocate call can fail.",
    OWN_PLUGIN: "Its own device plugin runs, and not our stand-in. A target has this whenever it does.",
    "node-records": "Its own node software tells the scheduler of the devices by writing to the Node.",
    "annotation-state": "It keeps state in annotations, which anyone may garble.",
    "failover": "A standby can take over from its leader.",
    "upgrade": "It can be replaced by a second version under running pods.",
    "unaided-wake": "A waiting pod runs once there is room, with no further event in the cluster.",
    LARGE_CLUSTERS: "It serves 50 nodes and 1,000 pods. Naming its case with `--case` claims it for that run.",
    "gangs": "It places the members of a gang all together or not at all.",
    "elastic-gangs": "A gang may have members above its minimum.",
    "backfill": "Other pods run past a gang that waits.",
    "preemption": "It evicts pods of lower priority to make room.",
    "protected-pods": "A pod may be marked as never to be preempted.",
    "fewest-victims": "It evicts no pod that could have stayed.",
    "queues": "Pods belong to queues, which have hard limits and lend what they leave idle.",
    "queue-trees": "A queue may have a parent, whose limit binds its children together.",
    "reclaim": "It evicts borrowers for a queue that is within its guarantee.",
}
BATCH_FEATURES = frozenset({"gangs", "preemption", "queues"})
