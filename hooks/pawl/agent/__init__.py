"""The guard inside coding agents: the same engine, before a write or a commit and at the finish.

An event is read by `protocols`, placed in its working trees by `checkouts`, and routed by `guard`.
Those three and `session` run on every shell command, so they start no git and import no engine.

`edits` and `shell` work out what a tool call would do, and `denials` judges it. `finish` compares a
`workspace` with its `baseline`, and `messages` words the answers.

`install` puts the `launcher` into the settings of the `agents`, and `status` says if it will run.
"""
