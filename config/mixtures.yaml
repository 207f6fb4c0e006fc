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

# As benchmarks/studies/find-mixplus.yaml finds it. See docs/mixplus.md.
mixplus:
  activity: 0.375
  structural: 0.255
  mixed11: 0.132
  compound: 0.086
  cauker: 0.064
  kernelsynth: 0.036
  sarsim: 0.03
  pulses: 0.022
