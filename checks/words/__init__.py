"""The vocabulary of the checks, kept apart from their logic.

Entries are folded text (lower case, Simplified Chinese), separated by a comma and a space. An
entry may be a small regular expression; give every repetition in it an upper bound.
"""
