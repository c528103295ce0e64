"""The analysis track: the agent writes a program that answers a study question on multimodal files."""
