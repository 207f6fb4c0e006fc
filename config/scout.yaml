# Trains the forecaster that ships with mixpick. See docs/scout.md.
# Sizes, context and `widen` were chosen on the benchmark's validation windows.
name: scout

windows: 150_000
length: 2048
shard_windows: 50_000
train_on: [mixplus]
seeds: [42]
generator_seeds: [42]
device: cpu
threads: 1

real: {origin: embedded, overlap: true}
benchmark: {origin: embedded-wide}

models:
  scout:
    network: {periods: 3, width: 32, depth: 1, heads: 2, patch: 64, patches_read: 1, head_width: 128}
    training: {steps: 18_000, batch: 32, learning_rate: 0.006, leads: 16}
    forecast: {context: 8192, widen: 1.05, non_negative: true}

analysis: {feature_windows: 1000}
