"""Holds the health records: MIMIC-IV's schema, importing, the store, one patient's chart and the chart's tools."""
