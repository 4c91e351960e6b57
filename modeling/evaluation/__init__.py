"""Accuracy with intervals, and the reports and model cards that show it."""
