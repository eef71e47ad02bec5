from conformance import Gang, Lab, Queue, case


@case("gang-over-limit", on="4xt4", feature=("gangs", "queues"))
def test_gang_over_limit(lab: Lab) -> None:
    """A gang that is too large for its queue runs when the limit is raised."""
    lab.set_queues(Queue("team", lab.whole, limit=2))
    lab.submit_gang(gang := Gang("job", 3), lab.whole, queue="team")
    lab.expect_gang_waiting(gang)

    lab.set_queues(Queue("team", lab.whole, limit=3))

    lab.expect_gang_running(gang)
