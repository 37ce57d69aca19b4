"""Whole separation methods, one per module."""
