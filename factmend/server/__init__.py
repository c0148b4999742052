"""HTTP, the OpenAI protocol, MCP and the page: thin layers over the client."""
