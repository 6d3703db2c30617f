"""The subcommands of `msjax`."""
