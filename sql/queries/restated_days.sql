-- Finished days whose counts a later run changed, newest change first.
select date as restated_on, source, day, model, n_before, n_after
from restatements
order by run desc, source, day, model
