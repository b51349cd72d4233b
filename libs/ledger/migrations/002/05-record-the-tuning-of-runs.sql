-- The rate, concurrency and limits that the run's caller set in place of the source's.
alter table runs add tuning json not null default '{}';

-- The responses that its handlers failed on have been marked as not reusable.
alter table runs add failures_distrusted boolean not null default false;
create index runs_to_distrust on runs (source) where not failures_distrusted;

-- Somebody else's run of the window's params, which must end before the window starts.
alter table backfill_windows add waits_for integer;
