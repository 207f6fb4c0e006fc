from pathlib import Path

from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.analysis.study_folder import write_scores

    write_scores(Path(snakemake.input.description).parent, snakemake.output.scores)
