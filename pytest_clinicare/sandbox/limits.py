"""What one tool call may use."""

SECONDS = 10.0
MEMORY_BYTES = 1 << 30
RESULT_ROWS = 5_000
RESULT_BYTES = 5_000_000
ARGUMENT_BYTES = 100_000
ERROR_CHARS = 8_000
PAGE_BYTES = 40_000
"""MCP clients withhold a reply of over 25,000 tokens, and JSON full of numbers and hashes has about 2 bytes a token."""
