"""`ragbots init`: the questions that it asks and the files that it writes."""
