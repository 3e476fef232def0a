"""Routines over HTTP."""
