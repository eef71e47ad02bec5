"""An exact fit runs, and one unit more waits."""

from conformance import Lab, NeuronCores, Vgpu, case


@case("exact-fit", needs="amounts", adapts_to="device")
def test_exact_fit(lab: Lab) -> None:
    """A share that takes exactly the memory and the compute that are left runs."""
    lab.run(Vgpu(lab.memory(7), compute=60))
    lab.run(Vgpu(lab.hardware.memory - lab.memory(7), compute=40))


@case("one-unit-over", variant="memory", needs="amounts", adapts_to="device")
def test_one_mebibyte_over(lab: Lab) -> None:
    """A share that needs one MiB more than is left waits."""
    lab.expect_turns(Vgpu(lab.memory(7)), Vgpu(lab.hardware.memory - lab.memory(7) + 1))


@case("one-unit-over", variant="compute", needs="amounts", adapts_to="device")
def test_one_percent_over(lab: Lab) -> None:
    """A share that needs one percent more compute than is left waits."""
    lab.needs_measure("compute")
    holders = lab.fill(Vgpu(lab.memory(1), compute=60))
    waiter = lab.submit(Vgpu(lab.memory(1), compute=lab.hardware.compute % 60 + 1), name="waiter")
    lab.expect_waiting(waiter)

    holders[0].finish()

    lab.expect_running(waiter)


@case(
    "memory-in-mebibytes",
    needs="amounts",
    source="kai-scheduler/KAI-Scheduler#416",
    cause="confirmed",
    adapts_to="device",
)
def test_mebibytes(lab: Lab) -> None:
    """A card's memory and a pod's are in one unit: what would fit only in MB waits."""
    half_in_megabytes = lab.hardware.memory * 2**20 // 10**6 // 2
    lab.staged()
    lab.expect_turns(Vgpu(half_in_megabytes), Vgpu(half_in_megabytes))


@case("memory-percentage", needs="amounts", feature="memory-percentage", adapts_to="device")
def test_percentage(lab: Lab) -> None:
    """A percentage of a card is granted, and charged, as that much of its memory."""
    lab.expect_turns(Vgpu(percent=75), Vgpu(lab.hardware.memory // 2))


@case("zero-quantity", needs="amounts", adapts_to="device")
def test_zero(lab: Lab) -> None:
    """A request for no memory is no free ride on a card that is in use."""
    lab.run(Vgpu(lab.memory(65)), name="holder")
    rider = lab.submit(Vgpu(0), name="rider")

    lab.expect_answered(rider)

    if rider.waiting:
        rider.delete()


@case(
    "huge-quantity", on=["inf2.8xlarge", "t4"], source="Project-HAMi/HAMi#2336", cause="confirmed", adapts_to="cluster"
)
def test_huge(lab: Lab) -> None:
    """A request beyond 32 bits is refused, and does not wrap round to a small one."""
    odd, even = NeuronCores(2**32 + 1), NeuronCores(2**32 + 2)
    share = Vgpu(2**32 + 1000) if lab.hardware.has("amounts") else odd if lab.can_ask(odd) else even
    lab.staged()
    giant = lab.submit(share, name="giant")

    lab.expect_refused(giant)

    if giant.waiting:
        giant.delete()


@case("suffixed-quantity", needs="amounts", adapts_to="device")
def test_suffix(lab: Lab) -> None:
    """A quantity with a suffix is granted and charged at its value, or else refused."""
    kibi = max(1, lab.memory(55) // 1024)
    pod = lab.submit(Vgpu(kibi * 1024, spelled=f"{kibi}Ki"))

    lab.expect_answered(pod)

    if pod.waiting:
        pod.delete()


@case("quota-limit", needs="amounts", feature="quota", adapts_to="device")
def test_quota(lab: Lab) -> None:
    """A pod over its namespace's quota does not run, and the quota comes back when a pod ends."""
    third = Vgpu(lab.memory(33))
    with lab.quota(lab.memory(50)):
        holder = lab.run(third, name="holder")
        over = lab.submit(third, name="over")
        lab.expect_refused(over)
        if over.waiting:
            over.delete()

        holder.delete()
        lab.await_removal(holder)
        lab.await_notice()

        lab.run(third, name="next")


@case(
    "quota-retries",
    needs="amounts",
    feature="quota",
    source="Project-HAMi/HAMi#1905",
    cause="confirmed",
    adapts_to="device",
    faults="bind-refused",
)
def test_quota_retries(lab: Lab) -> None:
    """A pod that took several tries to bind is charged to its quota once."""
    quarter = lab.memory(25)
    with lab.quota(2 * quarter):
        with lab.target.refusing_bind("retried"):
            retried = lab.submit(Vgpu(quarter), name="retried")
        lab.expect_running(retried)
        lab.staged()

        lab.run(Vgpu(quarter), name="second")
