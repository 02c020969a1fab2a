"""From a stored study to statistics, tables and figures."""
