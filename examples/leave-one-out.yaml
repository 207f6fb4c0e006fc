name: leave-one-out
extends: quick

leave_one_out: true
train_on: [mixed11]
train_models: [moirai]
