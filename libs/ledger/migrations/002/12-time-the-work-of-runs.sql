-- For how long a run with limits.maxSeconds has been worked on, up to the last sweep that found it active.
create table run_clocks (
  run integer primary key references runs on delete cascade,
  worked_ms float8 not null,
  ticked_at timestamptz not null
);
