from conformance import Lab, case


@case("two-in-turn")
def test_two_in_turn(lab: Lab) -> None:
    """A finished pod's share goes to the pod that waits for it."""
    holders = lab.fill()
    waiter = lab.submit(name="waiter")
    lab.expect_waiting(waiter)

    holders[0].finish()

    lab.expect_running(waiter)
