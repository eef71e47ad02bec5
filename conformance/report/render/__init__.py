"""A report for people and for CI: terminal, HTML, JUnit, Markdown, comparisons and bundles."""
