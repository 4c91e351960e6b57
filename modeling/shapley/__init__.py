"""Shapley values of the ensemble against one reference patient."""
