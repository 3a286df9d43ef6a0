"""The layouts of tables and the exports of platforms, each unfolded into one answer a row."""
