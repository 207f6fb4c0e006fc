name: own-model
extends: quick

own_models:
  mlp:
    network:
      implementation: examples.patch_mlp:PatchMLP
      context: 96
      options: {width: 128}
    training: {steps: 1000, batch: 128, learning_rate: 0.003}
train_models: [mlp]
train_on: [real, real50, mixed11]
