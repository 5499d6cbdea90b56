"""Reading Freeciv rulesets: the file syntax, and the objects that the files describe."""
