"""What researchpack says to models and agents. `researchpack.llm.templates` loads these texts."""
