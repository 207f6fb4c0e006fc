# Your site's SLURM settings, for every study (docs/cluster.md). Changing them reruns nothing.

# account: my-project
# cpu_partition: cpu
# gpu_partition: gpu
# gpu_model: h100
# constraint: nvlink
# qos: long
# max_minutes: 1440
# store: /scratch/me/my-project
