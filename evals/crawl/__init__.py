"""Benchmarks of crawl-site: a race against other crawlers, its memory, and best first."""
