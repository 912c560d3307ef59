"""Chat Completions and Responses, for OpenAI and the servers that speak its API."""
