-- name: cut
{% for table in tables %}
delete from kept.{{ table }} where source = $source and day > $last;
{% endfor %}
-- A rejected row that has no day goes with the last day of its file.
delete from kept.undated where source = $source and last_day > $last;
-- A night tells of an old day that it held, but a review only of its own days.
delete from kept.held where source = $source and day < $first;
