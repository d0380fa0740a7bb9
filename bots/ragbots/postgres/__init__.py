"""The engine for replicas. It needs the `postgres` extra; `ragbots.storage` checks for that."""
