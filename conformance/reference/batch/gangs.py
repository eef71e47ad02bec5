"""Gangs: their members are placed all together or not at all.

Nothing is remembered. A gang that is half bound shows in the API server, whoever began it, so it is finished first; and
if it cannot be finished, it is rolled back.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from conformance.reference.batch.jobs import Job, age_order, bound, leaving, term, waiting
from conformance.reference.kube import Obj, ended


class Gangs:
    def of(self, pods: Sequence[Obj]) -> list[list[Obj]]:
        """The members of each gang."""
        members = defaultdict[tuple[str, str], list[Obj]](list)
        for pod in sorted(pods, key=age_order):
            if name := term(pod, "gang"):
                members[pod["metadata"]["namespace"], name].append(pod)
        return list(members.values())

    def counts(self, member: Obj) -> bool:
        """Towards the minimum. One that has succeeded has done its part."""
        return bound(member) and not leaving(member) and member["status"]["phase"] != "Failed"

    def missing(self, members: Sequence[Obj]) -> int:
        return max(0, int(term(members[0], "minimum")) - sum(map(self.counts, members)))

    def jobs(self, members: Sequence[Obj]) -> Iterator[Job]:
        """There is none while too few members exist. Those above the minimum are each on their own."""
        unplaced, missing = list(filter(waiting, members)), self.missing(members)
        if not missing:
            yield from (Job([member]) for member in unplaced)
        elif len(unplaced) >= missing:
            yield Job(unplaced[:missing], begun=bool(self.holding(members)))

    def holding(self, members: Sequence[Obj]) -> list[Obj]:
        return [member for member in members if bound(member) and not leaving(member) and not ended(member)]

    def to_roll_back(self, members: Sequence[Obj], *, can_finish: bool) -> list[Obj]:
        """A gang that has lost a member runs on short, in the hope of a replacement."""
        stuck = self.missing(members) and any(map(waiting, members)) and not can_finish
        return self.holding(members) if stuck else []
