"""`ragbots doctor`: checks that each end in a `Finding`, and the table of who reaches what."""
