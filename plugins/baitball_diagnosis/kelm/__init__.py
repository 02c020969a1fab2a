"""The kernel extreme learning machine, its features and its search."""
