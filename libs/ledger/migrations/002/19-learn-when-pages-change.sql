-- The pages with refresh "lastmod" or "adaptive", as their collection's releases saw them.
create table refresh_states (
  confirmed_at timestamptz not null,
  -- Null unless it is adaptive, and the last crawl reached it.
  due_at timestamptz,
  interval_ms float8,
  -- The last released run that reached it.
  run integer not null,
  response_run integer not null,
  -- An open run's choice for it. All else changes only with a release or a rollback.
  choice_run integer,
  collection uuid not null,
  key uuid not null,
  response_key uuid not null,
  -- Digests of its records and links, and of the code that gave them.
  content uuid,
  code uuid not null,
  -- Its response may not be reused: the site has since given no page there, or its release was taken back.
  is_stale boolean not null default false,
  choice text,
  listed_at text,
  visits json not null,
  primary key (collection, key)
);
-- Pruning keeps these responses.
create index refresh_states_response on refresh_states (response_key);

-- The sites whose sitemap or feed gave wrong dates. Until a release, a row holds only for the run that found that.
create table distrusted_dates (
  collection uuid not null,
  origin text not null,
  run integer not null,
  is_released boolean not null default false,
  good_runs integer not null default 0,
  -- What the release that is being settled has found so far: the site's pages that changed, and those that did so undated.
  changed integer not null default 0,
  undated integer not null default 0,
  primary key (collection, origin)
);

create index ended_requests_deferred on ended_requests (run) where cause = 'deferred';
