"""The installer. Every command has the same data flow: options -> render -> plan -> apply.

`options` and `wizard` collect the user's choices, and `rendering` turns them into text. `install` and `uninstall`
compare that text with the existing files and stage the differences in a `Plan`, which `workflow` applies.
"""
