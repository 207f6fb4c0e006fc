# The whole graph, as small as it goes: all 16 corpora and both models.
name: miniature
extends: quick

windows: 120
length: 64
shard_windows: 100
seeds: [42]

benchmark: {tasks: [births/M, hyndsight, m3_quarterly], competition_series: 5}

models:
  chronos:
    training: {steps: 4, batch: 8, warmup_steps: 1}
  moirai:
    training: {steps: 4, batch: 8, warmup_steps: 1, longest_crop: 64}
    forecast: {context: 48}

analysis: {replicates: 100, feature_windows: 30}
