"""What is emulated on a node: the silicon, its driver socket, kubelet plugins and the container runtime."""
