# The quick study's scout on `mixplus` and its rivals, scored on 30 of GIFT-Eval's tasks.
name: test-mixplus
extends: quick

length: 1024
train_models: [scout]
train_on: [mixed11, mixplus, structural, all-families]
seeds: [42, 43, 44]
generator_seeds: [42, 43, 44]
corpora:
  all-families: {mixed11: 11, activity: 1, cauker: 1, compound: 1, growth: 1, intermittent: 1,
                 pulses: 1, regimes: 1, sarsim: 1, structural: 1}

benchmark:
  origin: gift-eval
  terms: null
  competition_series: null
  tasks: [bizitobs_application, bizitobs_l2c, car_parts, covid_deaths, hospital, jena_weather,
          m4_weekly, m_dense, saugeen, us_births]
