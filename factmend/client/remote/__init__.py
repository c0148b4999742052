"""The client's calls over the HTTP API of `factmend serve`."""
