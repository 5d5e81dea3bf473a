"""Cutting a page into passages, and ranking them against a query."""
