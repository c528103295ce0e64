"""The optional model judge, which scores a stored run against its rubric."""
