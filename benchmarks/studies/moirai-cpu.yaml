# A mid-sized Moirai that one CPU core trains in about 45 minutes, beside the authors' Moirai-Small.
name: moirai-cpu
extends: paper
small_scale: true

train_models: [moirai]
train_on: [mixed11]
seeds: [42]
windows: 500_000
shard_windows: 50_000
device: cpu
threads: 1

models:
  moirai:
    network: {width: 192, depth: 3, patch_sizes: [32]}
    training: {steps: 13_500, batch: 96, warmup_steps: 300, learning_rate: 0.0015, patch_sizes: [32]}

benchmark:
  tasks: [bizitobs_application, bizitobs_l2c, car_parts, covid_deaths, hospital, jena_weather,
          m4_weekly, m_dense, saugeen, us_births]
analysis: {beside_published: true}
