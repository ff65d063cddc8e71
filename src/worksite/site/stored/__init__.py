"""A site as plain data: in `site.wss`, and as what a recording starts from. docs/site.md has the format."""
