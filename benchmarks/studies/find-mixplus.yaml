# The search that gave `mixplus` its weights. They end up in results/find-mixplus/search/.
name: find-mixplus
extends: quick

length: 1024
train_models: [scout]
train_on: [mixed11]

search:
  steps_share: 0.5

# Every term of the embedded benchmark, without the births, which GIFT-Eval has too.
benchmark:
  terms: null
  competition_series: 100
  tasks: [taylor, us_gasoline, bank_calls, hyndsight, flights, nox, melbourne_temperature,
          texas_housing, hotel_arrivals, m3_monthly, m3_quarterly, m3_yearly, tourism_monthly,
          tourism_quarterly, tourism_yearly]
