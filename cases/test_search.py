"""Scenarios that look for faults which nobody has named yet."""

from conformance import Lab, Mig, NeuronCores, NeuronDevices, Share, Vgpu, case, play, steps

SHARES: dict[str, list[Share]] = {
    "neuron": [NeuronDevices(1), NeuronCores(1), NeuronCores(2)],
    "vgpu": [Vgpu(1500, compute=10), Vgpu(4000, compute=45), Vgpu(7000, compute=20), Vgpu(11000), Vgpu()],
    "mig": [Mig("1g.6gb"), Mig("2g.12gb")],
}
ENDINGS: list[steps.Ending] = ["finish", "finish", "fail", "delete", "force", "evict"]
FAULTS = [steps.Fault("target-down"), steps.Fault("cut-off")]
STEPS = 24


@case("churn", revision=2)
def test_churn(lab: Lab) -> None:
    """Under random arrivals, exits, deletions and faults, every pod that fits runs and no device is overbooked."""
    shares = list(filter(lab.can_ask, SHARES[lab.hardware.family])) or [lab.unit]
    scenario: list[steps.Step] = [steps.AddNodes()]
    live: list[str] = []
    for number in range(STEPS):
        roll = lab.random.random()
        if roll < 0.55 or not live:
            live.append(f"pod-{number}")
            scenario.append(steps.Submit(live[-1], (lab.random.choice(shares),), waits=True, burst=roll < 0.4))
        elif roll < 0.92:
            scenario.append(steps.End(live.pop(lab.random.randrange(len(live))), lab.random.choice(ENDINGS)))
        else:
            scenario.append(lab.random.choice(FAULTS))
    play(lab, *scenario)


@case("turnover", on=["inf2.24xlarge", "t4", "a30"], revision=2)
def test_turnover(lab: Lab) -> None:
    """One pod leaves and another comes, and the pod beside them keeps its share."""
    leaver, neighbour, newcomer = (steps.Submit(name, (lab.unit,)) for name in ("leaver", "neighbour", "next"))
    play(lab, leaver, neighbour, steps.End("leaver", "finish"), newcomer)
