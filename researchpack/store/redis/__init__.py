"""The store that replicas share: Redis or Valkey. While it is down, each replica works alone."""
