"""Turning what a model wrote into what a person reads."""
