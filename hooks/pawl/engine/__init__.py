"""Runs checks, then subtracts what was inherited and what is waived."""
