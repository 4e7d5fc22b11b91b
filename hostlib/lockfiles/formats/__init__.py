"""A module for each package manager, imported when its lock file is met."""
