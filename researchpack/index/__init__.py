"""A search index in SQLite, for documents of any kind. `store` says what its user provides."""
