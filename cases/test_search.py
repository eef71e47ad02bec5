"""Scenarios that look for faults which nobody has named yet."""

from conformance import Lab, Mig, NeuronCores, NeuronDevices, Share, Vgpu, case
from conformance.lab.script import Script

SHARES: dict[str, list[Share]] = {
    "neuron": [NeuronDevices(1), NeuronCores(1), NeuronCores(2)],
    "vgpu": [Vgpu(1500, compute=10), Vgpu(4000, compute=45), Vgpu(7000, compute=20), Vgpu(11000), Vgpu()],
    "mig": [Mig("1g.6gb"), Mig("2g.12gb")],
}
STEPS = 24


@case("churn")
def test_churn(lab: Lab) -> None:
    """Under random arrivals, exits, deletions and faults, every pod that fits runs and no device is overbooked."""
    shares = list(filter(lab.can_ask, SHARES[lab.hardware.family])) or [lab.unit]
    script, live = Script(lab), list[str]()
    script.do("lab.add_node()")
    for number in range(STEPS):
        # Every draw is made at every step, so that a seed means the same whatever the target chooses.
        roll, share, pick = lab.random.random(), lab.random.choice(shares), lab.random.random()
        ending = lab.random.choice(["finish", "finish", "fail", "delete", "force_delete", "evict"])
        fault = lab.random.choice(["restart", "break_watches"])
        if roll < 0.55 or not live:
            live.append(f"pod_{number}")
            script.do(f"pod_{number} = lab.submit({share!r}, name='pod-{number}')")
        elif roll < 0.92:
            script.do("lab.settle()")
            name = live.pop(int(pick * len(live)))
            script.do(f"{name}.{ending}() if {name}.running else {name}.delete()")
        else:
            script.do("lab.settle()")
            script.do(f"lab.target.{fault}()")
    script.do("for surplus in lab.settle(): surplus.delete()")


@case("turnover", on=["inf2.24xlarge", "t4", "a30"])
def test_turnover(lab: Lab) -> None:
    """One pod leaves and another comes, and the pod beside them keeps its share."""
    leaver = lab.run(name="leaver")
    neighbour = lab.run(name="neighbour")

    leaver.finish()
    lab.run(name="next")

    lab.expect_undisturbed(neighbour)
