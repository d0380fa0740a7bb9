"""Everything that runs as its own process: the command line, the bots and their operations."""
