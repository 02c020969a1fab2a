"""One run of one optimizer on one objective."""
