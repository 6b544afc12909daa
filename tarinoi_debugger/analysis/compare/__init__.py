"""How the same story differs between rule sets or versions."""
