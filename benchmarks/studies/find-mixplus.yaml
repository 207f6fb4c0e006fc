# The search that gave `mixplus` its weights. They end up in results/find-mixplus/search/.
name: find-mixplus
extends: wide-search.yaml

# Fewer parts, and proxies of full length. The prior comes from the wide search and from a few
# trials around its result, all on validation windows.
search:
  over: [mixed11, kernelsynth, activity, cauker, compound, pulses, sarsim, structural]
  prior: {mixed11: 20, kernelsynth: 5, activity: 27, cauker: 8, compound: 8, pulses: 5, sarsim: 2,
          structural: 25}
  pull: 0.3
  proxies: 48
  steps_share: 1
  goals: {learned: {terms: [short]}}  # So that each data set counts once.
