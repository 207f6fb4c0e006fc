# What the authors' code did where that differs from their text, without its accidents.
name: released
extends: paper

generators: {preset: released}

models:
  moirai:
    training: {decay: cosine}
    forecast: {context: 2048, beyond_window: true, patch_size: auto}
