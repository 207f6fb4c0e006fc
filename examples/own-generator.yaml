name: own-generator
extends: quick

own_generators:
  seasons:
    function: examples.seasons:profiles
    options: {periods: [4, 7, 12, 24]}
corpora:
  mixed12: {mixed11: 11, seasons: 1}
train_on: [seasons, mixed11, mixed12]
train_models: [moirai]
