"""Runs an agent's Python program where it can read one folder, and reach nothing else."""
