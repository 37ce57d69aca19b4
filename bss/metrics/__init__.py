"""Scores of separated signals."""
