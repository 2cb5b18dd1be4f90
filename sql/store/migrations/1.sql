-- Format 1. The schema `kept` is private; people query the views in `main`.
-- Labels are kept as the log spelled them, an absent one as ''. `kept.spellings` says what each means.
-- There are no keys: they make replacing a day slow.
create schema kept;

create table kept.format (version integer not null);
insert into kept.format values (0);

create table kept.sources (
    source varchar not null,
    positive varchar,
    settled_through date,  -- later days await labels; null when none do
    state json not null
);

-- A null class is no label, or with `refused` a label outside `classes`.
create table kept.spellings (
    source varchar not null, spelling varchar not null, class varchar,
    refused boolean not null,
    once_settled boolean not null  -- it stands for `labels.missing`, which waits for the label delay
);

create table kept.days (
    source varchar not null, day date not null,
    n bigint not null,  -- rows read
    settings varchar not null,  -- a fingerprint of the settings that the day was counted under
    threshold json,
    ladder integer not null  -- the version of the score bins
);

-- The sound rows, by every crossed segment at once.
create table kept.cells (
    source varchar not null, day date not null, model varchar not null, segments map(varchar, varchar),
    actual varchar not null, predicted varchar not null,
    n bigint not null, weight double not null, weight_squares double not null
);

-- One segment at a time. With a null segment, the whole model: there the rows with a problem are kept too.
create table kept.slices (
    source varchar not null, day date not null, model varchar not null, segment varchar, value varchar,
    actual varchar not null, predicted varchar not null, problem varchar,
    n bigint not null, weight double not null, weight_squares double not null,
    fp_cost double, fn_cost double, uncosted bigint
);

create table kept.scores (
    source varchar not null, day date not null, model varchar not null, edge double not null,
    actual varchar not null, predicted varchar not null,
    n bigint not null, weight double not null, weight_squares double not null,
    fp_cost double, fn_cost double, score_sum double, score_squares double
);

-- With one column per model: each model's answers against the first model's, on the same rows.
create table kept.pairs (
    source varchar not null, day date not null, model varchar not null, rival_model varchar not null,
    actual varchar not null, predicted varchar not null, rival varchar not null,
    n bigint not null, weight double not null, weight_squares double not null
);

-- By version and the day on which the label came, to compare versions at equal label age.
create table kept.ages (
    source varchar not null, day date not null, model varchar not null, version varchar, labelled_on date,
    actual varchar not null, predicted varchar not null,
    n bigint not null, weight double not null, weight_squares double not null
);

-- Worked out in Python from `kept.slices`. A run adds a column for any metric that is not here yet.
create table kept.daily_metrics (
    source varchar not null, day date not null, model varchar not null, segment varchar, value varchar,
    n bigint, tp double, fp double, fn double, tn double,
    accuracy double, baseline_accuracy double, balanced_accuracy double, prevalence double,
    precision double, recall double, specificity double, npv double, fnr double, fpr double,
    f1 double, f_beta double, sens_spec_hmean double, mcc double, kappa double,
    precision_macro double, recall_macro double, f1_macro double,
    precision_weighted double, recall_weighted double, f1_weighted double,
    roc_auc double, average_precision double, brier double, ece double, cost double,
    verdict varchar
);

-- The files as last seen. `role` is log or labels.
create table kept.files (
    source varchar not null, role varchar not null, path varchar not null,
    size bigint not null, modified bigint not null, inode varchar not null, days date[] not null,
    head varchar  -- the length and hash of its first bytes, unpacked
);

-- The files that each stored day was counted from, which outlasts them.
create table kept.day_files (
    source varchar not null, role varchar not null, path varchar not null, day date not null,
    n bigint not null, earliest varchar,
    outdated boolean not null  -- the file has since changed, and the day was not recounted
);

-- Rejected rows that have no day. A database's path is ''.
create table kept.undated (source varchar not null, path varchar not null, problem varchar not null, n bigint);

create table kept.rejected (
    source varchar not null, path varchar not null, line bigint, day date, reason varchar, value varchar
);

create table kept.held (
    source varchar not null, day date not null, date date not null,
    reason varchar not null,  -- gone or shrunk
    n_before bigint, n_after bigint
);

create table kept.label_feed (source varchar not null, day date not null, n bigint not null);

create table kept.restatements (
    source varchar not null, day date not null, model varchar not null,
    n_before bigint, n_after bigint, run integer not null, date date not null
);

create table kept.runs (
    run integer not null, started_at timestamp, date date not null, version varchar, outcome varchar,
    rows bigint, seconds double
);

create table kept.reports (date date not null, level varchar, headline varchar);

create table kept.findings (
    date date not null, place integer not null, id varchar not null,
    kind varchar, level varchar, status varchar, since date,
    source varchar, model varchar, segment varchar, value varchar, period varchar, class varchar, metric varchar,
    headline varchar, evidence varchar, next_step varchar, details json
);

-- `open` holds the id and level of each alert and warning that the email told of.
create table kept.deliveries (
    date date not null, recipient varchar not null, run integer not null, sent boolean not null, open varchar[]
);
