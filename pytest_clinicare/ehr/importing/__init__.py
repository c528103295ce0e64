"""Imports the CSV and Parquet files of MIMIC-IV into a store."""
