alter table requests
  -- Set on a request that no link led to, which checks what the last release had: direct or again.
  add probe text,
  -- What its page was like, once it has been parsed.
  add traits json;

-- The key of the request that gave the record, and that request's probe.
alter table sightings add page uuid, add probe text;
-- By each holder, the page that gave it.
alter table released add pages jsonb not null default '{}';

-- The pages that served a collection's last release. A collection is a source with one set of params.
create table known_pages (
  collection uuid not null,
  -- Of its own URL, before any redirect.
  response_key uuid not null,
  key uuid not null,
  parent uuid,
  kind text not null,
  url text not null,
  details text not null,
  priority integer not null,
  depth integer not null,
  -- Where it was redirected to.
  landed_url text,
  sha256 bytea,
  -- Null for a page that has never given a usable answer.
  traits json,
  -- Since when, and for how many released runs, it has given none.
  lost_since timestamptz,
  lost_runs integer not null default 0,
  primary key (collection, response_key, key)
);

-- What a run makes of each record that the last release has and its linked pages did not give.
create table verdicts (
  run integer not null,
  record uuid not null,
  kind text not null,
  id text not null,
  page uuid,
  -- removed, unconfirmed or unlinked
  verdict text not null,
  reason text not null,
  primary key (run, record)
);

-- The records that a collection's last release kept as unconfirmed or unlinked.
create table doubts (
  collection uuid not null,
  record uuid not null,
  page uuid,
  verdict text not null,
  reason text not null,
  since timestamptz not null default now(),
  runs integer not null default 1,
  -- Someone has released it so by hand.
  accepted boolean not null,
  primary key (collection, record)
);

-- Format 1 has the same facts in the requests of its released runs, for as long as those are not pruned.
set local enable_nestloop = off;

update sightings set page = requests.key from requests
where requests.run = sightings.run and coalesce(landed_key, requests.key) = request_key;

update released set pages = jsonb_build_object(params_key, sightings.page) from sightings
where (sightings.run, sightings.record) = (released.run, released.record);

insert into known_pages (collection, response_key, key, parent, kind, url, details, priority, depth, landed_url, sha256, traits)
select distinct on (runs.source, runs.params_key, r.key)
  left(encode(sha256(convert_to(runs.source || E'\n' || replace(runs.params_key::text, '-', ''), 'UTF8')), 'hex'), 32)::uuid,
  coalesce((r.hop::json -> 'trail' ->> 0)::uuid, r.response_key), r.key, parent.key, r.kind, r.url, r.details, r.priority,
  r.depth, nullif(responses.url, r.url), responses.sha256,
  -- How a body ended was not kept, so none is held to have ended properly.
  json_build_object('records', coalesce(given.count, 0), 'links', 0, 'signs',
    case when coalesce(responses.headers ->> 'content-type', 'html') ilike '%html%'
      then array['unclosed'] else array['unclosed', 'notHtml'] end)
from requests r
join runs on runs.id = r.run
join responses on (responses.key, responses.run) = (r.response_key, r.response_run)
left join requests parent on parent.id = r.parent
left join (select run, page, count(*) from sightings group by run, page) as given on (given.run, given.page) = (r.run, r.key)
where r.state = 'done'
  and r.run in (select run from released union select max(run) from releases group by source, params_key)
order by runs.source, runs.params_key, r.key, r.run desc;

set local enable_nestloop = on;
