"""Reads results back from a document, to hold them against the record."""
