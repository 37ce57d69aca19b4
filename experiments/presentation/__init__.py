"""From saved results to figures, tables, verdicts and the report."""
