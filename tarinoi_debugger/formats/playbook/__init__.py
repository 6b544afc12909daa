"""DialogueDown playbooks: the document, its reader, and the runner."""
