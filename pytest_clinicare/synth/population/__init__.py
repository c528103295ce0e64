"""A synthetic population with five linked modalities, written as files in the layouts of the MIMIC data sets."""
