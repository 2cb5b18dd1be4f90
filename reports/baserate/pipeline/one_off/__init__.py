"""`baserate report` and `baserate.evaluate`: the nightly job's steps, with options in place of a config."""
