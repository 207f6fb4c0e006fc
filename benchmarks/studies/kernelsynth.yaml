# One full-size run of the authors' recipe, to set beside their scores.
name: kernelsynth-released
extends: released

train_models: [moirai]
train_on: [kernelsynth]
analysis: {beside_published: true}
