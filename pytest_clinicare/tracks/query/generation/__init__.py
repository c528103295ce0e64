"""Generates questions, with their reference queries and answers, from a store."""
