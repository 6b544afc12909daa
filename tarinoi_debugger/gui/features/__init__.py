"""One folder for each feature, with its panel, actions and dialogs. They do not import each other."""
