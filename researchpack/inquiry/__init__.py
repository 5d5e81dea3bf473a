"""The whole research loop: plan, search, read, revise and write, with its state in a log."""
