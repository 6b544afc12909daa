"""All input: folders, saved feeds and engine snapshots."""
