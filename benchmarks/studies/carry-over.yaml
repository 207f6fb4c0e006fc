# Does the gain of `mixplus` carry over to the paper's two models? Each run takes over 15 minutes.
name: carry-over
extends: moirai-cpu.yaml

train_models: [moirai, chronos]
train_on: [mixed11, mixplus]
windows: 200_000
shard_windows: 20_000

models:
  moirai:
    training: {steps: 6500}
    forecast: {gaps: fill}
  chronos:
    network: {width: 128, depth: 2, heads: 4, head_width: 32, feed_forward: 512, vocabulary: 1024,
              value_limit: 6, context: 192, horizon: 32}
    training: {steps: 4000, batch: 24, learning_rate: 0.002, warmup_steps: 200, dropout: 0,
               initial_scale: 1, min_past: 16}
    forecast: {samples: 10}

analysis: {beside_published: false}
