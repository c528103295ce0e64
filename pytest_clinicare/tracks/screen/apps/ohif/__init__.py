"""Runs the OHIF viewer on synthetic DICOM studies."""
