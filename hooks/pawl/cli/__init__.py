"""The commands. Only this package and the reports decide what is printed.

`main` picks the module that is named after the command. `arguments` and `output` serve them all.
"""
