# Mixtures that every study, and `mixpick generate`, knows by name.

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

# The weights of 2% or more that benchmarks/studies/find-mixplus.yaml finds. See docs/mixplus.md.
mixplus:
  activity: 0.538
  structural: 0.169
  kernelsynth: 0.079
  cauker: 0.058
  pulses: 0.046
  timesynth: 0.024
