"""What the settings of all augmentations have in common."""

from mixpick.generators.ranges import FamilyRanges, Probability


class AugmentationRanges(FamilyRanges):
    chance: Probability = 0.5
    """The chance that a window is changed at all."""

    def neighbours(self) -> int:
        """How many of the following windows it may read."""
        return 0

    def stretch(self) -> int:
        """How many times longer than its own the windows that it reads must be."""
        return 1
