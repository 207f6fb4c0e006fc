name: search
extends: quick

search: {steps_share: 0.4}
train_on: [mixed11, real75, real50, real25]
train_models: [moirai]
seeds: [42, 43, 44]
