"""Runs checks, then subtracts what was inherited and what is waived.

`run` calls each check. `sift` sorts its findings, by what was `introduced`, into the `outcome`.
`fix` writes what the checks can mend.
"""
