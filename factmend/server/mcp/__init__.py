"""The Model Context Protocol: a graph's tools for an agent."""
