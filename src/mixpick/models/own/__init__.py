"""Users' own models, adapted from a small protocol to the one that the loop uses."""

from mixpick.models.own.settings import OwnSettings
from mixpick.models.spec import ModelSpec

SPEC = ModelSpec(
    settings=OwnSettings,
    trainee="mixpick.models.own.training:OwnTrainee",
    forecaster="mixpick.models.own.forecasting:OwnForecaster",
    config_key="implementation",
)
