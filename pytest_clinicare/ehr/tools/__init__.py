"""Holds the tools through which an agent reads a chart or a store."""
