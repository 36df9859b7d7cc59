"""Readers turn a file's bytes into documents. `formats.read_file` picks the one for a name."""
