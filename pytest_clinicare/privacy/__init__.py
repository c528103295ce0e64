"""Keeps patient data and secrets out of what a run prints, stores and sends."""
