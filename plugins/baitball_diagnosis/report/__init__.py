"""The page that `diagnose` writes."""
