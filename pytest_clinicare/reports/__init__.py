"""Writes a run's results for people and CI servers: terminal, JUnit, Markdown, HTML and CSV."""
