"""The Ranking page: the order of the things compared. The kind of label supplies its content."""

from cmpa_core.ui.app.menu import show_supplied

show_supplied("ranking")
