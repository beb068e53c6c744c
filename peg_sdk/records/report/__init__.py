"""One self-contained HTML page about a run log or a benchmark."""
