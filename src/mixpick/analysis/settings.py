"""Settings of the tables, the figures and the report."""

from pydantic import Field

from mixpick.settings import Settings


class AnalysisSettings(Settings):
    replicates: int = Field(default=10_000, ge=100, le=1_000_000)
    """Replicates of the paper's bootstrap (its Tables 3, 20 and 21)."""

    feature_windows: int = Field(default=2_000, ge=10, le=20_000)
    """Windows of each source in the feature-space figure. A smaller source gives all it has."""

    published: str | None = None
    """A folder with the authors' per-task results. Without one, they are downloaded if needed."""

    beside_published: bool = False
    """Compare the study's scores with the authors', on the GIFT-Eval tasks that both have."""
