"""The search of a playbook, which shares no rule with that of a Tarinoi project."""
