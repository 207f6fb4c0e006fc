# The first of the two searches behind `mixplus`: many parts, and short proxies.
name: wide-search
extends: quick

length: 1024
train_models: [scout]
train_on: [mixed11]

augmentations:
  reversed11: {kind: reverse, of: mixed11}

# The eleven, and what lowered the error in benchmarks/worth.py, except for gaps, which not every
# trainer reads. Those that did so clearly have a larger prior.
search:
  over: [arima, chaotic, ets, fbm, garch, kernelsynth, sde, stepfunction, timesynth, tsi, waveform,
         activity, cauker, compound, pulses, sarsim, structural, reversed11]
  prior: {activity: 3, cauker: 3, structural: 3}
  proxies: 60
  steps_share: 0.5
  # Only four data sets have longer terms, and with all three they would be half of the tasks.
  goals: {learned: {terms: [short, medium]}}

# Every term of the embedded benchmark, without the births, which GIFT-Eval has too.
benchmark:
  terms: null
  competition_series: 100
  tasks: [taylor, us_gasoline, bank_calls, hyndsight, flights, nox, melbourne_temperature,
          texas_housing, hotel_arrivals, m3_monthly, m3_quarterly, m3_yearly, tourism_monthly,
          tourism_quarterly, tourism_yearly]
