"""Checks that a quote or a claim is borne out by its source."""
