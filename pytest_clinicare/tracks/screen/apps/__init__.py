"""Installs and runs the real applications."""
