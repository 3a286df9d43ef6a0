"""Streamlit helpers for any page, and for a kind's editor."""
