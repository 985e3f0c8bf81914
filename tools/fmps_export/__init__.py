"""Exports PyTorch networks for FMPS, and proves that each export computes what PyTorch does."""

from .case import Exporter, ExportError, export_case, require_empty, staged, trace
from .folder import CONVENTIONS, export_model

__all__ = ["CONVENTIONS", "ExportError", "Exporter", "export_case", "export_model", "require_empty", "staged", "trace"]
