-- Whatever says what is released reads this, and not the table.
create view published_history as
select * from history
where release <> all(array(select release from pending_releases where slices is null and release is not null));

-- What consumers see.
create view released as
select r.record, r.source, r.kind, r.id, last.version, last.output from records r
cross join lateral (select version, output from published_history where record = r.record order by release desc limit 1) as last
where last.version is not null;

create view changes as
select h.release, h.record, r.kind, r.id,
  (select version from history where record = h.record and release < h.release order by release desc limit 1) as before,
  h.version as after, h.ordinal
from history h cross join lateral (select kind, id from records where record = h.record offset 0) as r
where not h.is_silent;

-- The released pages that still give each version of a record.
create view giving_pages as
select o.record, o.version, k.run, seen.url, seen.status, seen.engine, fetched_at, seen.sha256, key as page, k.output
from observations o
cross join lateral (select * from known_pages where known_pages.output = o.output offset 0) as k
cross join lateral (
  select coalesce(k.landed_url, k.url) as url, k.status, k.engine, k.sha256 where k.engine is not null
  -- Its handler had an error, and the page is remembered as it was before.
  union all select url, status, engine, sha256 from outputs where id = k.output and k.engine is null
) as seen
where o.is_live
union all
-- The pages of a release that is published, and has yet to remember them.
select o.record, o.version, r.run, seen.*, r.key, o.output from observations o
cross join lateral (select * from outputs where id = o.output offset 0) as own
cross join lateral (
  select * from citations where run = any(array(select run from pending_releases where slices is not null))
    and page = own.page and citations.output = o.output and probe is null offset 0
) as c
cross join lateral (select * from requests where (run, key) = (c.run, c.page) offset 0) as r
cross join lateral (
  select url, status, engine, fetched_at, sha256 from responses where (key, run) = (r.response_key, r.response_run) and r.cause is null
  union all select own.url, own.status, own.engine, r.fetched_at, own.sha256 where r.cause is not null
) as seen
where o.is_live and exists (select from pending_releases where slices is not null);

-- The latest response to give a version: that of a released page which still gives it, or else that of its output.
create function citation_of(record uuid, version uuid, output bigint)
returns table (run integer, url text, status integer, engine text, fetched_at timestamptz, sha256 bytea, page uuid, usage text)
language sql stable parallel safe as $$
  select run, url, status, engine, fetched_at, sha256, page, (select usage from outputs where id = cited.output) from (
    select run, url, status, engine, fetched_at, sha256, page, id as output from outputs where id = $3
    union all
    select run, url, status, engine, fetched_at, sha256, page, output from giving_pages where record = $1 and version = $2
  ) as cited order by run desc, cited.output = $3 desc, page limit 1
$$;

-- It chooses as citation_of does, but cannot call it. A function reads with its caller's privileges, and a reader may
-- have been granted only the public views.
create view cited_records as
select r.is_released, r.source, r.kind, r.id, v.data::jsonb, cited.run, cited.url, cited.status, cited.fetched_at,
  encode(coalesce(v.cites, cited.sha256), 'hex') as sha256, cited.engine, runs.parser_version, runs.creel_version,
  (runs.settings -> 'license')::jsonb as license
from (
  select true as is_released, record, source, kind, id, version, output from released
  union all select false, record, source, kind, id, version, output from records
) as r
join record_versions v using (record, version)
cross join lateral (
  select * from (
    select run, url, status, engine, fetched_at, sha256, page, id as output from outputs where id = r.output
    union all
    select run, url, status, engine, fetched_at, sha256, page, output from giving_pages where record = r.record and version = r.version
  ) as pages order by run desc, pages.output = r.output desc, page limit 1
) as cited
join runs on runs.id = cited.run;

create or replace view released_records as
select source, kind, id, data, run, url, status, fetched_at, sha256, engine, parser_version, creel_version, license
from cited_records where is_released;

create or replace view latest_records as
select source, kind, id, data, run, url, status, fetched_at, sha256, engine, parser_version, creel_version, license
from cited_records where not is_released;

create or replace view record_changes as
select releases.source, coalesce(releases.run, releases.restores_run) as run, releases.released_at, c.kind, c.id,
  case when c.before is null then 'added' when c.after is null then 'removed' else 'changed' end as change,
  b.data::jsonb as before, a.data::jsonb as after
from changes c
join releases on releases.id = c.release
left join record_versions b on (b.record, b.version) = (c.record, c.before)
left join record_versions a on (a.record, a.version) = (c.record, c.after);

drop table no_records, no_changes;
