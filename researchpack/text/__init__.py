"""Pure functions on text: its size, words, dates, URLs and escaping."""
