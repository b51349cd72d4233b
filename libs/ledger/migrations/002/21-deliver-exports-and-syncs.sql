-- A delivery is now a webhook's call, an export or a sync, and its row stays when it has ended.
alter table deliveries
  add number integer generated always as identity,
  add source text,
  add release integer,
  -- webhook, export, changes or sync
  add type text not null default 'webhook',
  -- As the source names it, with markers in place of secrets.
  add destination json,
  -- The same, as anyone may see it.
  add recipient text not null default '',
  -- Deliveries that write to one place take turns, and a newer one supersedes those that are pending.
  add place uuid,
  -- pending, delivered, skipped, superseded or failed
  add state text not null default 'pending',
  add claim uuid,
  add leased_until timestamptz,
  add queued_at timestamptz not null default now(),
  add ended_at timestamptz,
  alter payload drop not null;
update deliveries set source = runs.source, destination = runs.settings -> 'webhook' from runs where runs.id = run;
delete from deliveries where destination is null;
alter table deliveries alter source set not null, alter destination set not null;

create index deliveries_pending on deliveries (due_at) where state = 'pending';
create index deliveries_failed on deliveries (source) where state = 'failed';
create index deliveries_in_hand on deliveries (place) where claim is not null;
create index deliveries_by_run on deliveries (run);
create index deliveries_by_source on deliveries (source, number);
