"""Chronos: a T5 that forecasts quantised values, one token at a time."""

from mixpick.models.chronos.settings import ChronosSettings
from mixpick.models.spec import ModelSpec

SPEC = ModelSpec(
    settings=ChronosSettings,
    trainee="mixpick.models.chronos.training:ChronosTrainee",
    forecaster="mixpick.models.chronos.forecasting:ChronosForecaster",
    config_key="chronos_config",
)
