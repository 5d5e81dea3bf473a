"""The steps of research, above the services: briefs, tiers, gathering and extraction."""
