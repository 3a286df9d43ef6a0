"""What every layer shares: errors, findings, limits, settings and small tools."""
