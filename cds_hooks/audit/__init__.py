"""The record of each call and of its feedback."""
