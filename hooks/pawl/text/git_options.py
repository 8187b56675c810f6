"""The options of git that take the next word as their value, for reading a git command line."""

#: Those that stand before the subcommand.
GLOBAL = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
PUSH = ("-o", "--push-option", "--repo", "--receive-pack", "--exec")
COMMIT = (
    *("-m", "-F", "-C", "-c", "-t", "--message", "--file", "--reuse-message", "--reedit-message"),
    *("--author", "--date", "--cleanup", "--fixup", "--squash", "--template", "--trailer"),
)
