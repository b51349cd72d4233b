-- Each batch of URLs that was added to a run. A run that takes its place, or replays it, gets a copy.
create table additions (
  id bigint generated always as identity,
  run integer not null,
  -- Also the key of the request, of kind discover, by which a parser makes requests of it.
  key uuid not null,
  batch json not null,
  primary key (run, key)
);
