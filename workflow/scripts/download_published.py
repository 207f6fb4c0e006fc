from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.analysis.release import DOWNLOAD_FOLDER, download_release

    download_release(DOWNLOAD_FOLDER)
