"""Kills at random moments of a write, and eight writers beside readers, on both stores."""
