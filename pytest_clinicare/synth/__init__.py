"""Builds synthetic charts: a scenario adds facts to a `Patient`, and `render` generates the background data."""
