# The paper's 16 corpora and `mixplus` on all three models, with no download. See docs/laptop.md.
# Sizes, contexts and rates were chosen on the benchmark's validation windows.
name: laptop
extends: paper
small_scale: true

windows: 20_000
train_on: [arima, chaotic, ets, fbm, garch, kernelsynth, sde, stepfunction, timesynth, tsi, waveform,
           real, real75, real50, real25, mixed11, mixplus]
seeds: [42, 43]
generator_seeds: [42, 43]
device: cpu
threads: 1

real: {origin: embedded, overlap: true}
benchmark: {origin: embedded-wide, competition_series: 50}

models:
  scout:
    network: {periods: 0, width: 64, depth: 2, heads: 4, patch: 48, patches_read: 7, patches_ahead: 1}
    training: {steps: 1500, batch: 32, learning_rate: 0.008}
  chronos:  # At this size, more steps and longer contexts gain nothing.
    network: {width: 48, depth: 1, heads: 3, head_width: 16, feed_forward: 96, vocabulary: 512,
              value_limit: 3, context: 48, horizon: 48}
    training: {steps: 3000, batch: 24, learning_rate: 0.012, warmup_steps: 100, dropout: 0,
               initial_scale: 1, min_past: 8, max_missing: 0.02}
  moirai:  # It gains more from longer runs than from a second seed.
    generator_seeds: [42]
    network: {width: 64, depth: 3, patch_sizes: [24]}
    training: {steps: 5000, batch: 48, learning_rate: 0.004, warmup_steps: 100, patch_sizes: [24],
               longest_crop: 600}
    forecast: {context: 384, patch_size: 24, samples: 50}

analysis: {feature_windows: 1000}
