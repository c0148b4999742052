"""Make the planner's shipped weights: `python -m scripts.planner DATA`."""
