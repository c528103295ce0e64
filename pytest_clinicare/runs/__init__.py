"""Stores and reads runs, computes their metrics and statistics, and applies gates and baselines."""
