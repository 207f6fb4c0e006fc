# What should Moirai be pretrained on, to forecast these series a year ahead? (docs/own-data.md)
name: employment
extends: quick

real: {origin: own, path: downloads/employment.csv}
benchmark: {origin: own, path: downloads/employment.csv, horizon: 12}

train_models: [moirai]
train_on: [real, real50, mixed11, ets, kernelsynth]
# One file is one data set, so the intervals come from the seeds alone.
seeds: [42, 43, 44]
generator_seeds: [42, 43, 44]
