"""`python -m conformance.reference extender|webhook|agent|mutants`"""

import argparse
import json
import logging
import os
import signal
import sys
from typing import TypeVar

from conformance.reference.agent import Agent
from conformance.reference.allocator import Allocator
from conformance.reference.asks import Reader
from conformance.reference.batch.gangs import Gangs
from conformance.reference.batch.planner import Planner
from conformance.reference.batch.preemption import Preemption
from conformance.reference.batch.queues import Queues
from conformance.reference.batch.scheduling import Batch
from conformance.reference.extender import Extender
from conformance.reference.kube import Api
from conformance.reference.ledger import Ledger
from conformance.reference.registry import Mutants
from conformance.reference.server import serve
from conformance.reference.webhook import Webhook

T = TypeVar("T")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m conformance.reference")
    parser.add_argument("role", choices=["extender", "webhook", "agent", "mutants"], nargs="?", default="extender")
    parser.add_argument("--listen", default=f"127.0.0.1:{os.environ.get('PORT', 12345)}", metavar="HOST:PORT")
    parser.add_argument("--tls", nargs=2, metavar=("CERT", "KEY"))
    parser.add_argument("--scheduler-name", default="reference-scheduler")
    parser.add_argument("--node")
    parser.add_argument("--driver", metavar="SOCKET")
    parser.add_argument("--release", default="1", help="stamped on each record")
    parser.add_argument("--mutant", default="")
    return parser.parse_args()


def main() -> None:
    args = _arguments()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    # As process 1 of a container it would otherwise ignore the signal.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    mutants = Mutants()
    if args.mutant or args.role == "mutants":
        from conformance.reference.mutants import MUTANTS

        if args.role == "mutants":
            return print(json.dumps([mutant.describe() for mutant in MUTANTS.values()]))
        mutants = MUTANTS

    def part(right: type[T]) -> type[T]:
        return mutants.part(args.mutant, right)

    api, reader = Api(), part(Reader)()
    if args.role == "agent":
        return part(Agent)(api, args.node, args.driver).run()
    if args.role == "webhook":
        return serve(args.listen, {"/mutate": part(Webhook)(api, reader, args.scheduler_name).mutate}, args.tls)
    ledger, allocator = part(Ledger)(api, reader, args.release), part(Allocator)()
    queues = part(Queues)(ledger)
    batch = part(Batch)(part(Planner)(ledger, allocator), part(Gangs)(), queues, part(Preemption)(api, queues))
    extender = part(Extender)(ledger, allocator, batch)
    extender.start()
    return serve(args.listen, {"/filter": extender.filter, "/bind": extender.bind}, args.tls)


main()
