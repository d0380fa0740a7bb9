"""`ragbots mcp`: the assistants as MCP tools. Each client gets a server of its own, bound to its route."""
