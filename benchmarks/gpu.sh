#!/usr/bin/env bash
# Every GPU figure: speed beside upstream, the paper's projected GPU-hours, and one full-size run
# beside the authors'. Arguments go to Snakemake, as in: --config 'benchmark={tasks: [m4_weekly]}'
set -euo pipefail
cd "$(dirname "$0")/.."
run() { python3 bootstrap.py --group benchmark "$@"; }

run python -c 'from mixpick.models.devices import pick_device; pick_device("cuda")'
run python benchmarks/models.py
run snakemake tables --cores all --configfile benchmarks/studies/kernelsynth.yaml "$@"
cat results/kernelsynth-released/tables/beside_published*.md
