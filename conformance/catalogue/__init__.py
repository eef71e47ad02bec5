"""Finding cases, and the manifests of the numbered catalogues."""
