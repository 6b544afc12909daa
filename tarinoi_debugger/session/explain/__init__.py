"""Why: decisions in a writer's words."""
