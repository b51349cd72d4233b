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
  -- What its pages say together of their use, as JSON. Null where they agree, so that the cited page speaks for all.
  usage text,
  primary key (record, version, collection)
);

-- For a merged record: the requests that gave its parts.
alter table rejections add givers bigint[];
