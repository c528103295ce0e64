"""The query track: complex questions about the database, after the EHR-Complex benchmark."""
