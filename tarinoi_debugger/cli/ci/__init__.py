"""Reports for a pull request: a Markdown summary, and SARIF."""
