"""Edits given as sentences alone."""
