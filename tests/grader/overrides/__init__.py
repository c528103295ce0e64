"""Tests, for each scenario, that work which never looked for what would override a finding gets a defect."""
