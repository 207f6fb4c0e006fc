"""A job in a process of its own: on a cluster, or in a conda environment."""

from mixpick.study.job import machine_of, run

run(snakemake.params.job, machine_of(snakemake.threads, snakemake.resources))
