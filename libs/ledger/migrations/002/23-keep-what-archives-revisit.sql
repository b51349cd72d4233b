-- The bodies of an imported archive, by the digest that its revisit records name them by.
create table archived_payloads (
  run integer not null,
  payload uuid not null,
  sha256 bytea not null,
  -- For a revisit that has no headers of its own.
  content_type text,
  primary key (run, payload)
);
create index archived_payloads_by_digest on archived_payloads (payload);

-- Revisit records that wait for their body, which may be in a later file.
create table archived_revisits (
  run integer not null,
  id uuid not null,
  payload uuid not null,
  response text not null,
  primary key (run, id)
);
