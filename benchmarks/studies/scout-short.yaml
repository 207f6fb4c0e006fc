# Scout with periods, trained on synthetic data alone for under two minutes on one CPU core.
name: scout-short
extends: test-mixplus.yaml

length: 2048
train_on: [broad]
seeds: [42]
corpora:
  # As good as `mixplus` on validation windows, and it has kinds of series that those lack.
  broad: {mixplus: 20, mixed11: 6, growth: 1, intermittent: 1, regimes: 1}

models:
  scout:
    length: 2048
    network: {periods: 3, width: 32, depth: 1, heads: 2, patch: 64, patches_read: 1, head_width: 64}
    training: {steps: 1500, batch: 24, learning_rate: 0.015, leads: 16}
    forecast: {widen: 1.05, non_negative: true}
