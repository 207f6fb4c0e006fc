"""Moirai: a masked encoder that forecasts whole patches in one pass."""

from mixpick.models.moirai.settings import MoiraiSettings
from mixpick.models.spec import ModelSpec

SPEC = ModelSpec(
    settings=MoiraiSettings,
    trainee="mixpick.models.moirai.training:MoiraiTrainee",
    forecaster="mixpick.models.moirai.forecasting:MoiraiForecaster",
    config_key="distr_output",
)
