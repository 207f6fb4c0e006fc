"""Scout: a causal patch transformer that forecasts deciles."""

from mixpick.models.scout.settings import ScoutSettings
from mixpick.models.spec import ModelSpec

SPEC = ModelSpec(
    settings=ScoutSettings,
    trainee="mixpick.models.scout.training:ScoutTrainee",
    forecaster="mixpick.models.scout.forecasting:ScoutForecaster",
    config_key="scout",
)
