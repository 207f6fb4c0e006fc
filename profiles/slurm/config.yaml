# Accounts, partitions and time limits go in config/cluster.yaml. Rules ask for their own resources.
executor: slurm
configfile: ../../config/paper.yaml  # Your own --configfile takes its place.

jobs: 64  # At most this many in the queue at once.
local-cores: 2  # Downloads and trivial rules share the submit host with other people.
retries: 2
keep-going: true  # One failed run must not stop the others.
rerun-incomplete: true
latency-wait: 60  # Outputs can reach the submit host's file system late.

# A shard takes seconds, and so do most data sets of a local pool: eight share a job.
groups:
  - generate_shard=shards
  - sample_dataset=datasets
group-components:
  - shards=8
  - datasets=8
set-threads:
  generate_shard: 1
