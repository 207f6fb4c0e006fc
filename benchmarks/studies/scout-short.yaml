# Scout with periods, trained on synthetic data alone for under two minutes on one CPU core.
name: scout-short
extends: quick

train_models: [scout]
train_on: [mostly-structural]
seeds: [42]
corpora:
  mostly-structural: {structural: 3, mixed11: 1}
generators:
  # Steeper trends than the default's: in a short context they would seldom show.
  structural:
    trend: 0.5
    trend_size: [0.0003, 1]
    level_size: [0.05, 10]
    level_memory: [5, 10000]
    day: [24, 288]

models:
  scout:
    length: 4096
    train_on: [mostly-structural]
    seeds: [42]
    network:
      periods: 3
      width: 32
      depth: 1
      heads: 2
      patch: 64
      patches_read: 1
      head_width: 64
      head_depth: 2
    training:
      steps: 900
      batch: 24
      learning_rate: 0.015
      warmup_steps: 45
      weight_decay: 0.02
      longest_crop: 4096
      origins: 4
      leads: 16
    forecast: {context: 4096, widen: 1.15}

benchmark:
  origin: gift-eval
  terms: null
  competition_series: null
  tasks: [bizitobs_application, bizitobs_l2c, car_parts, covid_deaths, hospital, jena_weather,
          m4_weekly, m_dense, saugeen, us_births]
