# The paper's study: its text where it speaks, the authors' release where it is silent.
# What is not set here has the paper's value by default (docs/configuration.md).
name: paper

windows: 1_000_000
length: 1024

# Each generator and `real` is a corpus too, which makes the 16 of the paper's Table 16.
corpora:
  mixed11:
    arima: 1
    chaotic: 1
    ets: 1
    fbm: 1
    garch: 1
    kernelsynth: 1
    sde: 1
    stepfunction: 1
    timesynth: 1
    tsi: 1
    waveform: 1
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
