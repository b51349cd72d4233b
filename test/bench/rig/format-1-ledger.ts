import { initialSchema } from "../../../libs/ledger/migrations/001-initial.ts";

export const DAYS = 10;

/** The SQL that makes a ledger of daily, released runs. Each page has one record, and 2% of them change each day. */
export function formatOneLedger(pages: number): string {
  return `${initialSchema};
    create table ledger_format as select 1 as version;
    insert into sources values ('bench', '/sources/bench.ts');

    insert into runs (source, params, params_key, parser_version, creel_version, settings, interval_ms, concurrency,
      adaptive, state, mode, reuses, priority, discovered, counts, ended_at)
    select 'bench', '{}', md5('')::uuid, 'v1', '0.2.1', '{"name":"bench"}', 1000, 2, true, 'complete', 'crawl', '{}', 0,
      true, '{"discovered":${pages},"done":${pages}}', now()
    from generate_series(1, ${DAYS});
    insert into releases (source, run, params_key, forced, counts)
    select source, id, params_key, false, counts from runs order by id;

    create temporary view visits as
    select run, page, edition, 'https://shop.example/products/' || page as url, md5('page' || page)::uuid as key,
      md5('record' || page)::uuid as record, md5(page || '/' || edition)::uuid as version,
      sha256((page || '/' || edition)::bytea) as sha256
    from generate_series(1, ${DAYS}) as run, generate_series(1, ${pages}) as page,
      lateral (select case when page % 50 + 1 <= run then page % 50 + 1 else 1 end as edition) as editions;

    insert into requests (id, run, key, kind, url, details, is_start, parent, depth, priority, state, response_key, origin,
      response_run, fetched_at, tally) overriding system value
    select (run - 1) * ${pages} + page, run, key, 'page', url, '{"handler":"parse"}', page = 1,
      case when page > 1 then (run - 1) * ${pages} + (page + 18) / 20 end, ceil(log(20, page)), 0, 'done', key,
      'https://shop.example', run, now(), '{"kind.product":1}'
    from visits order by run, page;
    alter table requests alter id restart with ${pages * DAYS + 1};

    insert into segments values ('bench.warc.gz');
    insert into bodies select sha256, 2000, 'bench.warc.gz', page * 900::bigint, 900 from visits where edition = run;
    insert into responses (key, run, url, status, headers, engine, fetched_at, sha256, segment)
    select key, run, url, 200, json_build_object('content-type', 'text/html', 'etag', version), 'http', now(), sha256, 'bench.warc.gz'
    from visits;

    insert into record_versions
    select record, version, json_build_object('sku', page, 'name', 'Product ' || page, 'price', edition), run, now()
    from visits where edition = run;
    insert into sightings
    select record, version, 'bench', 'product', page, run, url, 200, 'http', now(), sha256, key, false from visits;
    insert into records
    select record, version, source, kind, id, run, url, status, engine, fetched_at, sha256, md5('')::uuid
    from sightings where run = ${DAYS};
    insert into released select *, array[params_key] from records;
    insert into changes
    select run, record, 'product', page, case when run > 1 then md5(page || '/1')::uuid end, version
    from visits where edition = run;
    drop view visits;
    analyze;`;
}
