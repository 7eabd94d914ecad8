"""Ready-made questions: running totals, doubles, waiting times and equivalent dice."""
