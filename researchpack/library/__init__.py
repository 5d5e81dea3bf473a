"""Collections of pages that callers keep, and the search of them."""
