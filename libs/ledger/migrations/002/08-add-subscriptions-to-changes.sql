-- How far a program's change listeners have got in the releases of a source and params.
create table subscriptions (
  id integer generated always as identity primary key,
  source text not null,
  params_key uuid not null,
  name text not null,
  -- They have had every earlier release, and this many changes of this one.
  release integer not null,
  delivered bigint not null,
  unique (source, params_key, name)
);
