"""The command line. Heavy modules are imported inside the commands, to start fast."""
