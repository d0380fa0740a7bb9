"""A report as terminal text, a page, a spreadsheet or JSON."""
