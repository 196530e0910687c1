"""Export entries as JSON, Markdown or HTML documents."""
