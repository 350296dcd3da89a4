"""Accounts, and the secrets that stand for them."""
