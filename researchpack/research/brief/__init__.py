"""The playbook, and a research brief for one goal."""
