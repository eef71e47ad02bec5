"""Real Kubernetes clusters behind one Protocol, and the programs that they are made of."""
