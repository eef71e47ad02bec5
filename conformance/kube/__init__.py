"""The Kubernetes API as the harness uses it: requests and watches."""
