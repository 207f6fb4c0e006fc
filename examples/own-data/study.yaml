# What should Moirai be pretrained on, to forecast these series a year ahead? (docs/own-data.md)
name: employment
extends: quick

real: {origin: own, path: downloads/employment.csv}
benchmark: {origin: own, path: downloads/employment.csv, horizon: 12, references: [scout]}

train_models: [moirai]
train_on: [real, real50, mixed11, ets, kernelsynth]
seeds: [42, 43, 44]
generator_seeds: [42, 43, 44]
