# The paper's study: its text where it speaks, the authors' release where it is silent.
# What is not set here has the paper's value by default (docs/configuration.md).
name: paper

windows: 1_000_000
length: 1024

# With `mixed11` (mixtures.yaml), its eleven generators and `real`: the 16 of the paper's Table 16.
corpora:
  real75: {real: 3, mixed11: 1}
  real50: {real: 1, mixed11: 1}
  real25: {real: 1, mixed11: 3}

seeds: [42, 43, 44]
generator_seeds: [42]

models:
  chronos:  # Chronos-T5-Mini
    training: {steps: 50_000}
  moirai:  # Moirai-Small
    training: {steps: 50_000}
    forecast: {gaps: zero-on-gift-eval}  # As upstream, where the paper's scores are reproduced.
