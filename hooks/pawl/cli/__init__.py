"""The commands. Only this package and the reports decide what is printed."""
