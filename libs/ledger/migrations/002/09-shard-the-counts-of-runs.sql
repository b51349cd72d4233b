-- What workers have added to a run's counts since its exclusive lock was last held. A commit writes a shard that no
-- other open transaction has, so a run has as many as it has had commits at once.
create table count_shards (
  run integer not null,
  shard integer generated always as identity (cycle),
  counts json not null default '{}',
  unparsed integer not null default 0,
  primary key (run, shard)
) with (fillfactor = 20);

create or replace view run_history as
select id as run, source, params::jsonb, state, parser_version, (settings -> 'license')::jsonb as license,
  (select coalesce(jsonb_object_agg(key, total), '{}') from (
    select key, case key when 'deepestRecord' then max(value::numeric) else sum(value::numeric) end as total
    from (select runs.counts union all select counts from count_shards where run = runs.id) as parts, json_each_text(parts.counts)
    group by key
  ) as totals) as counts,
  checks::jsonb, started_at, ended_at,
  (select max(released_at) from releases where releases.run = runs.id) as released_at
from runs where mode <> 'preview';
