alter table sources
  -- Every cursor names it, so that one from another ledger, or from before the source was forgotten, is refused.
  add feed text not null default left(gen_random_uuid()::text, 8),
  -- The last release that retention has dropped.
  add dropped_release integer not null default 0,
  -- How many records the source had then. Later releases' changes add up from there.
  add dropped_records bigint not null default 0,
  -- The position of the last change that it has dropped.
  add lost_release integer not null default 0,
  add lost_ordinal integer not null default 0;
