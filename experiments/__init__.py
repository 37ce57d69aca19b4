"""Rooms, corpora, sweeps, result tables and figures."""
