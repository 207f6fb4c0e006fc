rule check_device:
    """Train and forecast briefly on a GPU, before any job that would be paid for in hours.

    It is no result, and part of no key. `setup` changes with the cards, torch and the models.
    """
    output:
        f"{RESULTS}/checks/{{setup}}.txt",
    log:
        f"{RESULTS}/logs/check/{{setup}}.log",
    priority: 2
    threads: study.threads
    resources:
        **device_needs(lambda wildcards: costs.check(study, MODELS)),
    conda:
        ENVIRONMENT
    params:
        subjects=lambda wildcards: subjects_of(study),
    script:
        "../scripts/check_device.py"
