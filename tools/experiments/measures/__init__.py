"""Measures the bundled models through the command line, for their cards. measure.py is the command."""
