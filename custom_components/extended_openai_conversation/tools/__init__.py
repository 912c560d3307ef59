"""The built-in tools, the LLM API and skills."""
