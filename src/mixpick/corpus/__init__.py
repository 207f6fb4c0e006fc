"""Windows on disk: shards, the manifests that blend them, and the real reference."""
