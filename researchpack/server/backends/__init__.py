"""Other services' HTTP APIs over our tools, for programs that do not speak MCP."""
