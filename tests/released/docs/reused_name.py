from conformance import Lab, case, play, steps


@case("reused-name")
def test_reused_name(lab: Lab) -> None:
    """A pod may take the name and the share of one that was deleted."""
    job = steps.Submit("job", (lab.unit,))
    play(lab, job, steps.End("job"), job)
