"""The screen track: an agent works in clinical software from screenshots, and is graded on what it stored."""
