"""Many runs: every optimizer on every objective, several times."""
