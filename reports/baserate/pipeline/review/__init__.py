"""`baserate review`: a report on any period, from a copy of the store that is thrown away."""
