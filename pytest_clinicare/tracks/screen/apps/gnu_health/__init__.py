"""Runs GNU Health, a real hospital information system, as the application of a scenario.

GNU Health and Tryton are under the GPL. They are installed into the cache and run in a process of their own.
"""
