"""Complex questions about the database, after EHR-Complex."""
