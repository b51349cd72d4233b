-- A saved position in a source's feed of changes, for a reader of one set of params.
create table subscriptions (
  id integer generated always as identity primary key,
  source text not null,
  params_key uuid not null,
  name text not null,
  release integer not null,
  ordinal integer not null,
  unique (source, params_key, name)
);
