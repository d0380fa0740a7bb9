"""Only 2.x hosts have this package, and with it a workspace."""
