# Snakemake loads this unasked, and it overrides other profiles: keep it to this one key.
# Without `code`, which goes by the scripts' file times and would retrain everything after a
# reinstall or a change of branch. Each rule has a digest of its code among its params instead.
rerun-triggers: [mtime, params, input, software-env]
