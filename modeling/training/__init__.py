"""Fitting, validating and exporting model bundles. Needs the `train` extra."""
