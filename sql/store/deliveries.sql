-- name: load
select recipient, date, sent, open from kept.deliveries order by run;

-- name: mark_run_failed
update kept.runs set outcome = 'delivery_failed' where run = $run and outcome = 'ok';
