# The quick study: the paper's whole graph at laptop size, on real data that installs with mixpick.
name: quick
extends: paper
small_scale: true

windows: 8000
seeds: [42, 43]
threads: 1  # Models this small gain more from running side by side.

real: {origin: embedded, overlap: true}
benchmark: {origin: embedded, terms: [short], competition_series: 50}

models:
  chronos:
    network:
      width: 32
      depth: 1
      heads: 2
      head_width: 16
      feed_forward: 64
      vocabulary: 128
      value_limit: 4
      context: 64
      horizon: 24
    training:
      steps: 1000
      batch: 32
      learning_rate: 0.01
      warmup_steps: 50
      dropout: 0
      initial_scale: 1
      min_past: 16
  moirai:
    network: {width: 64, depth: 2, patch_sizes: [8]}
    training:
      steps: 600
      batch: 64
      learning_rate: 0.01
      warmup_steps: 50
      patch_sizes: [8]
      longest_crop: 144
    forecast: {context: 96, patch_size: 8}

analysis: {feature_windows: 1000}
