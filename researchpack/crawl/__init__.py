"""Crawling a site into a collection."""
