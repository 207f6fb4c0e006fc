from pathlib import Path

from mixpick.analysis.study_folder import write_scores
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    write_scores(Path(snakemake.input.description).parent, snakemake.output.scores)
