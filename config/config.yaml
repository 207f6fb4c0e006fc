# The quick study: the paper's whole graph at laptop size, on real data that installs with mixpick.
name: quick
extends: paper
small_scale: true

windows: 20_000
length: 256  # In step with the short contexts: several generators scale their periods to it.
seeds: [42, 43]
# Models this small gain more from running side by side than from threads or a GPU.
device: cpu
threads: 1

real: {origin: embedded, overlap: true}
benchmark: {origin: embedded, terms: [short], competition_series: 50}

models:
  scout:  # The plain transformer, which has to learn everything from its corpus.
    train_on: [real, mixed11, mixplus]
    length: 1024
    network: {periods: 0, width: 64, depth: 2, heads: 4, patch: 48, patches_read: 7, patches_ahead: 1}
    training: {steps: 1500, batch: 32, learning_rate: 0.008}
  chronos:
    network:
      width: 32
      depth: 1
      heads: 4
      head_width: 8
      feed_forward: 64
      vocabulary: 128
      value_limit: 3
      context: 24
      horizon: 8
    training:
      steps: 1400
      batch: 32
      learning_rate: 0.01
      warmup_steps: 50
      dropout: 0
      initial_scale: 1
      min_past: 8
  moirai:
    network: {width: 64, depth: 2, patch_sizes: [24]}
    training:
      steps: 1200
      batch: 96
      learning_rate: 0.004
      warmup_steps: 50
      patch_sizes: [24]
      longest_crop: 192
    forecast: {context: 96, patch_size: 24}

analysis: {feature_windows: 1000}
