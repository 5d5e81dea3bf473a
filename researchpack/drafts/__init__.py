"""Finds the citations in a draft, and checks each against its source."""
