"""The readers and estimators that reference programs share. They import nothing else of this package."""
