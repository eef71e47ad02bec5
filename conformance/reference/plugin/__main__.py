"""`python -m conformance.reference.plugin`"""

import argparse
import json
import logging
import os
import traceback
from pathlib import Path

from conformance.reference.plugin import mutants
from conformance.reference.plugin.cards import Cards
from conformance.reference.plugin.delivery import Delivery


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.reference.plugin")
    parser.add_argument("--config", type=Path, help="as NVIDIA's plugin takes it, in JSON")
    parser.add_argument("--delivery", choices=["env", "cdi"], default="env")
    parser.add_argument("--mutant", default="")
    parser.add_argument("--mutants", action="store_true", help="list them")
    args = parser.parse_args()
    if args.mutants:
        return print(json.dumps([mutant.describe() for mutant in mutants.MUTANTS.values()]))
    # Imported here: compiling the protocol takes a moment.
    from conformance.reference.plugin.server import Server

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    sharing = json.loads(args.config.read_text()).get("sharing")
    replicas = sharing["timeSlicing"]["resources"][0]["replicas"] if sharing else 1
    cards = mutants.MUTANTS.part(args.mutant, Cards)(replicas)
    delivery = mutants.MUTANTS.part(args.mutant, Delivery)(cdi=args.delivery == "cdi")
    servers = [Server(resource, cards, delivery) for resource in {offer.resource for offer in cards.offers}]
    while True:
        for server in servers:
            server.tend()
            server.news.set()
        cards.watch()


try:
    main()
except Exception:
    # gRPC's threads would keep the process alive, and a kubelet waits for an Allocate call for ever.
    traceback.print_exc()
    os._exit(1)
