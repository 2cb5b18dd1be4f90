-- Format 2. It changes only the schema `kept`.
alter table kept.sources rename settled_through to mature_through;
alter table kept.spellings rename once_settled to once_mature;
drop view if exists kept.fates;

update kept.sources set state = json_merge_patch(state, {
    'merges_booleans': state->'paired', 'counted_under': state->'scanned', 'measured_under': state->'measured',
    'paired': null, 'scanned': null, 'measured': null
}::json);
