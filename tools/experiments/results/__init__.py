"""Redoes the paper's experiments on the bundled models."""
