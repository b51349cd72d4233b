-- What a page gave of a record whose kind is merged. The page's observation is of the whole, and is made at the run's end.
create table parts (
  output bigint not null,
  record uuid not null,
  kind text not null,
  id text not null,
  data text not null,
  primary key (output, record)
);

-- The parts that a version was made of, as JSON. A later run takes from here those of the pages that it has lost.
create table merged_versions (
  record uuid not null,
  version uuid not null,
  collection uuid not null,
  parts text not null,
  primary key (record, version, collection)
);

-- A merged record keeps a part of this page's that the latest run did not get, so the page may not be forgotten.
alter table known_pages add is_awaited boolean not null default false;

-- For a merged record: the requests that gave its parts.
alter table rejections add givers bigint[];
