"""The numbers of a study: scores, intervals, verdicts and features. `report` renders them."""
