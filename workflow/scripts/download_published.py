from mixpick.analysis.release import DOWNLOAD_FOLDER, download_release
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    download_release(DOWNLOAD_FOLDER)
