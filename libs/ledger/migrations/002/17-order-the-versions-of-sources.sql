-- A version is a hash, so its age is when a coordinator first had it.
create table source_versions (
  source text not null,
  version text not null,
  settings json not null,
  first_seen_at timestamptz not null,
  primary key (source, version)
);

-- The version of each source that each coordinator has now.
create table held_versions (
  source text not null,
  coordinator uuid not null,
  version text not null,
  seen_at timestamptz not null default now(),
  has_left boolean not null default false,
  primary key (source, coordinator)
);
