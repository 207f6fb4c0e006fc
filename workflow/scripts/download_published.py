from pathlib import Path

from mixpick.jobs import job_log

with job_log(Path(snakemake.log[0])):
    from mixpick.analysis.release import DOWNLOAD_FOLDER, download_release

    download_release(DOWNLOAD_FOLDER)
