"""One file for each kind of benchmark. `mixpick.benchmark.registry` lists them."""
