"""Hydraulic fault diagnosis."""
