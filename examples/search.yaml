name: search
extends: quick

search: {steps_share: 0.5}
train_on: [mixed11, real50]
train_models: [scout]
seeds: [42, 43, 44]
