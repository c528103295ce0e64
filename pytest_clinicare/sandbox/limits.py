"""The limits on the time, memory and size of a tool call."""

SECONDS = 10.0
MEMORY_BYTES = 1 << 30
RESULT_ROWS = 5_000
RESULT_BYTES = 5_000_000
ARGUMENT_BYTES = 100_000
ERROR_CHARS = 8_000
PAGE_BYTES = 40_000
"""MCP clients withhold a reply of over 25,000 tokens, and JSON full of numbers and hashes has about 2 bytes a token."""
IMAGE_BYTES = 3_750_000
"""Anthropic's API takes an image of up to 5 MB in base 64."""
CASE_IMAGE_BYTES = 100_000_000
