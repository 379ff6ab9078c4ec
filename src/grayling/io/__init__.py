"""Streams, text, tables, temporary files and atomic output. Nothing here knows of RNA."""
