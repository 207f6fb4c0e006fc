from pathlib import Path

from mixpick.study.check_command import check_job
from mixpick.study.job import machine_of

machine = machine_of(snakemake.threads, snakemake.resources)
check_job(snakemake.params.subjects, machine, Path(snakemake.output[0]), Path(snakemake.log[0]))
