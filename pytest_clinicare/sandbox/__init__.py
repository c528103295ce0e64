"""Runs and logs an agent's tool calls, counts its usage, and confines its processes. It knows no chart."""
