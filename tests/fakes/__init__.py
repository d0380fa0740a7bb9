"""Loopback stand-ins for the services that ragbots talks to."""
