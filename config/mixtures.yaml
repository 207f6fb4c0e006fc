# Corpora that every study, and `mixpick generate`, knows by name.

corpora:
  # The paper's.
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

  half-structural: {mixed11: 1, structural: 1}
