"""The conversation, and the controls that move it on."""
