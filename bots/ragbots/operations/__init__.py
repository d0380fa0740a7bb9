"""Around the running service: logs, metrics, health checks, signals and reloading."""
