"""Where the project comes from, and how it is played: API, Git, disk, rules, drafts and bindings."""
