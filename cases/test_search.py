"""Scenarios that look for faults which nobody has named yet."""

from conformance import Lab, Mig, NeuronCores, NeuronDevices, Share, Vgpu, case, play, steps

ENDINGS: list[steps.Ending] = ["finish", "finish", "fail", "delete", "force", "evict"]
FAULTS = [steps.Fault("target-down"), steps.Fault("cut-off")]
STEPS = 24


def everyday_shares(lab: Lab) -> list[Share]:
    if lab.hardware.has("counts"):
        return [lab.unit]
    if lab.hardware.has("cores"):
        return [NeuronDevices(1), NeuronCores(1), NeuronCores(2)]
    if lab.hardware.has("placements"):
        return [Mig(each.name) for each in lab.hardware.profiles if each.compute == each.size <= 2 and not each.media]
    parts = ((10, 10), (26, 45), (46, 20), (72, 0))
    return [*(Vgpu(lab.memory(percent), compute=compute) for percent, compute in parts), Vgpu()]


@case("churn", revision=2, adapts_to="device", faults=["cut-off", "target-down"], adds_nodes=1)
def test_churn(lab: Lab) -> None:
    """Under random arrivals, exits, deletions and faults, every pod that fits runs and no device is overbooked."""
    shares = list(filter(lab.can_ask, everyday_shares(lab))) or [lab.unit]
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


@case("turnover", on=["inf2.24xlarge", "t4", "a30", "2xt4-whole"], revision=2, adapts_to="cluster")
def test_turnover(lab: Lab) -> None:
    """One pod leaves and another comes, and the pod beside them keeps its share."""
    leaver, neighbour, newcomer = (steps.Submit(name, (lab.unit,)) for name in ("leaver", "neighbour", "next"))
    play(lab, leaver, neighbour, steps.End("leaver", "finish"), newcomer)
