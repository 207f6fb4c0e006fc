"""The paper's tables and our own, as CSV, Markdown and LaTeX."""
