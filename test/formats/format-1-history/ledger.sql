CREATE TABLE public.anchors (
    run integer NOT NULL,
    host text NOT NULL,
    origin text NOT NULL,
    moved boolean NOT NULL
);
CREATE TABLE public.backfill_windows (
    backfill integer NOT NULL,
    "position" integer NOT NULL,
    starts_at timestamp with time zone,
    ends_at timestamp with time zone,
    params json NOT NULL,
    run integer,
    due boolean DEFAULT true NOT NULL
);
CREATE TABLE public.backfills (
    id integer NOT NULL,
    key uuid NOT NULL,
    source text NOT NULL,
    mode text NOT NULL,
    parallel integer NOT NULL,
    allow_empty boolean NOT NULL,
    guarded boolean NOT NULL,
    begins_at timestamp with time zone NOT NULL,
    halt text,
    attended boolean DEFAULT true NOT NULL,
    problem text
);
ALTER TABLE public.backfills ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.backfills_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.bodies (
    sha256 bytea NOT NULL,
    size bigint NOT NULL,
    segment text NOT NULL,
    "offset" bigint NOT NULL,
    length bigint NOT NULL,
    lost boolean DEFAULT false NOT NULL
);
CREATE TABLE public.browser_needs (
    source text NOT NULL,
    origin text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.changes (
    release integer NOT NULL,
    record uuid NOT NULL,
    kind text NOT NULL,
    id text NOT NULL,
    before uuid,
    after uuid
);
CREATE TABLE public.cookies (
    run integer NOT NULL,
    domain text NOT NULL,
    key uuid NOT NULL,
    cookie text NOT NULL
);
CREATE TABLE public.deliveries (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    run integer NOT NULL,
    payload text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    last_error text
);
CREATE TABLE public.domains (
    name text NOT NULL,
    delay_ms double precision DEFAULT 0 NOT NULL,
    refusals integer DEFAULT 0 NOT NULL,
    paused_until timestamp with time zone,
    refusing_since timestamp with time zone,
    answered_at timestamp with time zone,
    wake_at timestamp with time zone,
    browser_wake_at timestamp with time zone,
    claimed boolean DEFAULT false NOT NULL,
    set_interval_ms double precision,
    held_until timestamp with time zone,
    blocked text
)
WITH (fillfactor='50');
CREATE TABLE public.idempotency_keys (
    key uuid NOT NULL,
    request uuid NOT NULL,
    started integer NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.record_versions (
    record uuid NOT NULL,
    version uuid NOT NULL,
    data json NOT NULL,
    first_run integer NOT NULL,
    first_seen_at timestamp with time zone NOT NULL
);
CREATE TABLE public.records (
    record uuid NOT NULL,
    version uuid NOT NULL,
    source text NOT NULL,
    kind text NOT NULL,
    id text NOT NULL,
    run integer NOT NULL,
    url text NOT NULL,
    status integer NOT NULL,
    engine text NOT NULL,
    fetched_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    params_key uuid NOT NULL,
    window_start timestamp with time zone
);
CREATE TABLE public.runs (
    id integer NOT NULL,
    source text NOT NULL,
    params json NOT NULL,
    params_key uuid NOT NULL,
    parser_version text NOT NULL,
    creel_version text NOT NULL,
    settings json NOT NULL,
    interval_ms double precision NOT NULL,
    concurrency integer NOT NULL,
    adaptive boolean NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    mode text NOT NULL,
    reuses integer[] NOT NULL,
    replaced_by integer,
    priority integer NOT NULL,
    window_start timestamp with time zone,
    attended boolean DEFAULT true NOT NULL,
    discovered boolean DEFAULT false NOT NULL,
    unparsed integer DEFAULT 0 NOT NULL,
    counts json DEFAULT '{}'::json NOT NULL,
    checks json DEFAULT '[]'::json NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    resumed_at timestamp with time zone DEFAULT now() NOT NULL,
    ended_at timestamp with time zone,
    pruned_at timestamp with time zone
)
WITH (fillfactor='50');
CREATE VIEW public.latest_records AS
 SELECT r.source,
    r.kind,
    r.id,
    (v.data)::jsonb AS data,
    r.run,
    r.url,
    r.status,
    r.fetched_at,
    encode(r.sha256, 'hex'::text) AS sha256,
    r.engine,
    runs.parser_version,
    runs.creel_version,
    ((runs.settings -> 'license'::text))::jsonb AS license
   FROM ((public.records r
     JOIN public.record_versions v USING (record, version))
     JOIN public.runs ON ((runs.id = r.run)));
CREATE TABLE public.ledger_format (
    version integer
);
CREATE TABLE public.releases (
    id integer NOT NULL,
    source text NOT NULL,
    run integer NOT NULL,
    params_key uuid NOT NULL,
    forced boolean NOT NULL,
    counts json NOT NULL,
    released_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE VIEW public.record_changes AS
 SELECT releases.source,
    releases.run,
    releases.released_at,
    c.kind,
    c.id,
        CASE
            WHEN (c.before IS NULL) THEN 'added'::text
            WHEN (c.after IS NULL) THEN 'removed'::text
            ELSE 'changed'::text
        END AS change,
    (b.data)::jsonb AS before,
    (a.data)::jsonb AS after
   FROM (((public.changes c
     JOIN public.releases ON ((releases.id = c.release)))
     LEFT JOIN public.record_versions b ON (((b.record = c.record) AND (b.version = c.before))))
     LEFT JOIN public.record_versions a ON (((a.record = c.record) AND (a.version = c.after))));
CREATE TABLE public.rejections (
    run integer NOT NULL,
    request bigint NOT NULL,
    "position" integer NOT NULL,
    kind text NOT NULL,
    reason text NOT NULL,
    data json
);
CREATE TABLE public.released (
    record uuid NOT NULL,
    version uuid NOT NULL,
    source text NOT NULL,
    kind text NOT NULL,
    id text NOT NULL,
    run integer NOT NULL,
    url text NOT NULL,
    status integer NOT NULL,
    engine text NOT NULL,
    fetched_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    params_key uuid NOT NULL,
    window_start timestamp with time zone,
    holders uuid[] NOT NULL
);
CREATE VIEW public.released_records AS
 SELECT r.source,
    r.kind,
    r.id,
    (v.data)::jsonb AS data,
    r.run,
    r.url,
    r.status,
    r.fetched_at,
    encode(r.sha256, 'hex'::text) AS sha256,
    r.engine,
    runs.parser_version,
    runs.creel_version,
    ((runs.settings -> 'license'::text))::jsonb AS license
   FROM ((public.released r
     JOIN public.record_versions v USING (record, version))
     JOIN public.runs ON ((runs.id = r.run)));
ALTER TABLE public.releases ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.releases_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.requests (
    id bigint NOT NULL,
    run integer NOT NULL,
    key uuid NOT NULL,
    kind text NOT NULL,
    url text NOT NULL,
    details text NOT NULL,
    is_start boolean NOT NULL,
    parent bigint,
    depth integer NOT NULL,
    priority integer NOT NULL,
    state text NOT NULL,
    response_key uuid NOT NULL,
    origin text NOT NULL,
    hop text,
    landed_key uuid,
    response_run integer,
    lease uuid,
    due_at timestamp with time zone,
    fetched_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    browser boolean DEFAULT false NOT NULL,
    budgeted boolean DEFAULT false NOT NULL,
    suspect boolean DEFAULT false NOT NULL,
    strikes integer DEFAULT 0 NOT NULL,
    stage text,
    cause text,
    reason text,
    tally json,
    offsite text[]
)
WITH (autovacuum_vacuum_scale_factor='0.05');
ALTER TABLE public.requests ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.requests_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.responses (
    key uuid NOT NULL,
    run integer NOT NULL,
    url text NOT NULL,
    status integer NOT NULL,
    headers json NOT NULL,
    engine text NOT NULL,
    fetched_at timestamp with time zone NOT NULL,
    sha256 bytea,
    segment text,
    attachments json,
    reusable boolean DEFAULT true NOT NULL
);
CREATE TABLE public.robots (
    origin text NOT NULL,
    edition uuid NOT NULL,
    body bytea,
    expires_at timestamp with time zone NOT NULL
);
CREATE VIEW public.run_history AS
 SELECT runs.id AS run,
    runs.source,
    (runs.params)::jsonb AS params,
    runs.state,
    runs.parser_version,
    ((runs.settings -> 'license'::text))::jsonb AS license,
    (runs.counts)::jsonb AS counts,
    (runs.checks)::jsonb AS checks,
    runs.started_at,
    runs.ended_at,
    ( SELECT max(releases.released_at) AS max
           FROM public.releases
          WHERE (releases.run = runs.id)) AS released_at
   FROM public.runs
  WHERE (runs.mode <> 'preview'::text);
ALTER TABLE public.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.schedules (
    id integer NOT NULL,
    key uuid NOT NULL,
    source text NOT NULL,
    file text NOT NULL,
    cron text NOT NULL,
    time_zone text NOT NULL,
    params json NOT NULL,
    guarded boolean NOT NULL,
    origin text NOT NULL,
    paused boolean NOT NULL,
    next_at timestamp with time zone,
    last_tick_at timestamp with time zone,
    last_run integer,
    skipped integer DEFAULT 0 NOT NULL,
    problem text,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    retired_at timestamp with time zone
)
WITH (fillfactor='50');
ALTER TABLE public.schedules ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.schedules_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.search_index (
    record uuid NOT NULL,
    version uuid NOT NULL,
    part integer NOT NULL,
    source text NOT NULL,
    stemmer text NOT NULL,
    words tsvector NOT NULL
);
CREATE TABLE public.search_marks (
    source text NOT NULL,
    release integer NOT NULL,
    stemmers text[] NOT NULL
);
CREATE TABLE public.segments (
    name text NOT NULL,
    marked_at timestamp with time zone
);
CREATE TABLE public.sightings (
    record uuid NOT NULL,
    version uuid NOT NULL,
    source text NOT NULL,
    kind text NOT NULL,
    id text NOT NULL,
    run integer NOT NULL,
    url text NOT NULL,
    status integer NOT NULL,
    engine text NOT NULL,
    fetched_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    request_key uuid NOT NULL,
    conflicted boolean NOT NULL,
    draft json
);
CREATE TABLE public.sites (
    run integer NOT NULL,
    origin text NOT NULL,
    domain text NOT NULL,
    awaits_robots boolean DEFAULT false NOT NULL,
    answered boolean DEFAULT false NOT NULL,
    crawl_delay_ms double precision DEFAULT 0 NOT NULL,
    dead json
);
CREATE TABLE public.sources (
    name text NOT NULL,
    file text NOT NULL
);
CREATE TABLE public.variants (
    run integer NOT NULL,
    key uuid NOT NULL,
    count integer NOT NULL
);
INSERT INTO public.anchors VALUES (3, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.anchors VALUES (4, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.anchors VALUES (5, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.anchors VALUES (6, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.anchors VALUES (7, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.anchors VALUES (8, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.anchors VALUES (9, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.anchors VALUES (10, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.anchors VALUES (11, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.anchors VALUES (12, '127.0.59.1', 'http://127.0.59.1:4759', false);
INSERT INTO public.backfill_windows VALUES (1, 0, '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '{"from":"2026-01-01T00:00:00.000Z","to":"2026-01-02T00:00:00.000Z"}', 9, false);
INSERT INTO public.backfill_windows VALUES (1, 1, '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '{"from":"2026-01-02T00:00:00.000Z","to":"2026-01-03T00:00:00.000Z"}', 10, false);
INSERT INTO public.backfill_windows VALUES (1, 2, '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '{"from":"2026-01-03T00:00:00.000Z","to":"2026-01-04T00:00:00.000Z"}', 11, false);
INSERT INTO public.backfills OVERRIDING SYSTEM VALUE VALUES (1, 'dd389ab4-210c-bdf2-7819-bbbda83317b3', 'news', 'crawl', 1, false, false, '2026-12-31 17:37:41.132748+00', NULL, true, NULL);
INSERT INTO public.bodies VALUES ('\xab482610f7db046a552f0b2fb782b595a7de47c86ad3496bb660f7d0fbf23613', 190, '2026-12-31/17/20261231173705795-82b2954394fa77dd.warc.gz', 0, 472, false);
INSERT INTO public.bodies VALUES ('\x0d0a879fc24420d44350ac55432df7ecf8f28dd89376a424d2b47f55a44c0f7d', 62, '2026-12-31/17/20261231173707313-851f94a28d6eefb4.warc.gz', 0, 465, false);
INSERT INTO public.bodies VALUES ('\x7a52ca972e52569b3e8aaabca4e33de8fe9abcf03af09ef4e0dd88b575dc6375', 62, '2026-12-31/17/20261231173707313-851f94a28d6eefb4.warc.gz', 465, 465, false);
INSERT INTO public.bodies VALUES ('\x8d6b00d3c4c2325ac48b4ca2b7aea4c74675ef6561b1e8ea7d933a77d974e84f', 62, '2026-12-31/17/20261231173707313-851f94a28d6eefb4.warc.gz', 930, 467, false);
INSERT INTO public.bodies VALUES ('\xe6b7104d298406d45310e5eff3c04ab7d9b81481986befb188773e35d84716e9', 62, '2026-12-31/17/20261231173707313-851f94a28d6eefb4.warc.gz', 1397, 466, false);
INSERT INTO public.bodies VALUES ('\x3ba419dd748b81f75eedc1ac3dd592fde96c6432f8ad92ac265be97b7881d327', 62, '2026-12-31/17/20261231173707383-ae8a4fd23f013eca.warc.gz', 0, 466, false);
INSERT INTO public.bodies VALUES ('\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', 62, '2026-12-31/17/20261231173707522-a95cec9960875232.warc.gz', 0, 464, false);
INSERT INTO public.bodies VALUES ('\x032889ff873688486f62d2a9b62b50fd16f87aebe5b79de0bfbccee71db22795', 89, '2026-12-31/17/20261231173710125-86e3b2b6e10fafde.warc.gz', 0, 441, false);
INSERT INTO public.bodies VALUES ('\xf9f8fc2ea56958c8e49df1e841d6e5378cca70b66cd4b36434fa278cabf50632', 62, '2026-12-31/17/20261231173710442-948def48893965c6.warc.gz', 0, 467, false);
INSERT INTO public.bodies VALUES ('\x71251ac02e6454a0357aaa47b541b51348f3f1f19f374829ebbbc904cf141579', 62, '2026-12-31/17/20261231173710545-83f4c17638037776.warc.gz', 0, 467, false);
INSERT INTO public.bodies VALUES ('\x8d2b3075ecf5c30a12d8e388c549e7e86557591a86536af2d34ae4306839003a', 175, '2026-12-31/17/20261231173713597-a35ecff141958adc.warc.gz', 0, 465, false);
INSERT INTO public.bodies VALUES ('\x906b4668c01d3dfe5c2c617313d24a4d3e1b63e6f7de68353caf46761df51a3f', 62, '2026-12-31/17/20261231173713993-b3c8c1784ccf81bd.warc.gz', 0, 466, false);
INSERT INTO public.bodies VALUES ('\x40e53edbd101887730da72969066cc9c0db4fd22ae0e3bbbf00ca13933569bc3', 62, '2026-12-31/17/20261231173714113-a10c4d2754eb2a4d.warc.gz', 0, 465, false);
INSERT INTO public.bodies VALUES ('\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', 213, '2026-12-31/17/20261231173717641-a0296d43efff39ca.warc.gz', 0, 474, false);
INSERT INTO public.bodies VALUES ('\x1e5b2dd99804f56724a267300a85a23edcbf9e0c36fe9df1ea724b2ad1d68f3a', 62, '2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', 880, 465, false);
INSERT INTO public.bodies VALUES ('\xb99371c2cfedccc4b783cc94f38bf8afaa8af985efab2f88b7a2c3406fca2835', 64, '2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', 412, 468, false);
INSERT INTO public.bodies VALUES ('\xe3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', 0, '2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', 0, 412, false);
INSERT INTO public.bodies VALUES ('\xce8a3ffb84042991bd95dff1986beacc6f101916f805b99359e56b5b8fe569f1', 62, '2026-12-31/17/20261231173725322-afbf9d18eec5a9d5.warc.gz', 0, 466, false);
INSERT INTO public.bodies VALUES ('\xdf0be784a8103b1ccbc2cbb24e872fdf6283d35a6683e3de970983260c59c60e', 19, '2026-12-31/17/20261231173741527-944e19e3f76b7234.warc.gz', 0, 418, false);
INSERT INTO public.bodies VALUES ('\x57301d0370ace30dd63da86acf03fcf37f8e13d4f5eaa2640630e1dfa0460885', 19, '2026-12-31/17/20261231173742560-960ff562f5f1af35.warc.gz', 0, 418, false);
INSERT INTO public.bodies VALUES ('\x02ffb3973dec71efa9f1b560d2edc6a83a6ef151338e0a45ecf7060be6ec3fed', 262, '2026-12-31/17/20261231173747176-a46999f7e847804b.warc.gz', 0, 481, false);
INSERT INTO public.bodies VALUES ('\x122503f854fa19d760d77c87cce4dd46f758cc0c1374b5a0c429adaed2035869', 62, '2026-12-31/17/20261231173747883-b693576ee5c53dea.warc.gz', 0, 466, false);
INSERT INTO public.changes VALUES (1, '13ea89f6-831c-1c85-5836-69ea66df2ce7', 'product', '1', NULL, '48be39d3-c825-3cea-6631-dfee67329017');
INSERT INTO public.changes VALUES (1, '637e067e-2656-cec9-ee63-421b32c7442f', 'product', '4', NULL, '36f65bef-fecf-2c52-243f-fe4944ca80c1');
INSERT INTO public.changes VALUES (1, '6ab0ebc9-cbc1-f8d3-37e8-6b560dcc1eb4', 'offer', 'summer', NULL, 'a8c7cb8d-fb9c-98c2-8001-e4ac50252963');
INSERT INTO public.changes VALUES (1, '78685cb0-bbbe-3c4b-47ef-e0164eabdc68', 'offer', 'spring', NULL, '6e3a0e56-e203-8260-605a-4ff669a16161');
INSERT INTO public.changes VALUES (1, 'a0a170a1-c8bb-94e5-c324-575e8d5b3193', 'product', '3', NULL, '6580e128-d77f-6fe9-d717-978eff6a00d4');
INSERT INTO public.changes VALUES (1, 'd12fe2d0-5b07-c6f4-2cb3-55643db8f8a5', 'product', '5', NULL, '945b862e-5d87-3a6a-106c-0b13b9124341');
INSERT INTO public.changes VALUES (1, 'd4ae0be3-0c36-c909-020e-3d61084e2410', 'product', '2', NULL, 'b5d51dda-34ee-0c19-92dd-c4de1aaa71b5');
INSERT INTO public.changes VALUES (1, 'da3bb823-8b36-3c0c-42bd-f7b42e1aea4e', 'product', '6', NULL, 'b4a3e03e-431e-e5a3-7725-79a069c99521');
INSERT INTO public.changes VALUES (2, '634f486c-35de-99e8-9292-101e1af37346', 'product', '8', NULL, '0785149d-ea89-728b-8222-137c0d592216');
INSERT INTO public.changes VALUES (2, '6b1b4030-b6bb-53e9-a18d-34f52cba0d56', 'product', '7', NULL, '21688ff9-8e65-ae50-2b50-f9e8b6aaef1e');
INSERT INTO public.changes VALUES (3, '3c9f374e-056a-576f-3e42-602996a6d126', 'product', '9', NULL, '9082362a-effc-a23f-f526-0410c9c0f9c5');
INSERT INTO public.changes VALUES (3, 'd4ae0be3-0c36-c909-020e-3d61084e2410', 'product', '2', 'b5d51dda-34ee-0c19-92dd-c4de1aaa71b5', 'cdb9c9f2-31d5-2bb3-c01e-2b355e3396ad');
INSERT INTO public.changes VALUES (3, '6ab0ebc9-cbc1-f8d3-37e8-6b560dcc1eb4', 'offer', 'summer', 'a8c7cb8d-fb9c-98c2-8001-e4ac50252963', NULL);
INSERT INTO public.changes VALUES (3, 'a0a170a1-c8bb-94e5-c324-575e8d5b3193', 'product', '3', '6580e128-d77f-6fe9-d717-978eff6a00d4', NULL);
INSERT INTO public.changes VALUES (4, '357d1b5f-5e53-a684-dec5-93e9a8971489', 'offer', 'autumn', NULL, '78268b74-a7c7-169a-7f85-b0e18d1c71bf');
INSERT INTO public.changes VALUES (4, 'a0a170a1-c8bb-94e5-c324-575e8d5b3193', 'product', '3', NULL, '6580e128-d77f-6fe9-d717-978eff6a00d4');
INSERT INTO public.changes VALUES (4, 'd4ae0be3-0c36-c909-020e-3d61084e2410', 'product', '2', 'cdb9c9f2-31d5-2bb3-c01e-2b355e3396ad', 'b5d51dda-34ee-0c19-92dd-c4de1aaa71b5');
INSERT INTO public.changes VALUES (5, '637e067e-2656-cec9-ee63-421b32c7442f', 'product', '4', '36f65bef-fecf-2c52-243f-fe4944ca80c1', '7a6a0b7c-37e5-45b4-f48f-5922c73ffc62');
INSERT INTO public.changes VALUES (8, '54e53359-3ae3-7d14-9ba2-df6ca15b83fd', 'story', '2026-01-01', NULL, 'da2abcf2-9f8f-39c3-0501-75708150933f');
INSERT INTO public.changes VALUES (9, 'ca771451-0063-2067-d934-20afdbe4607a', 'story', '2026-01-03', NULL, 'a31e3926-4957-e894-9ec0-bb8eae883735');
INSERT INTO public.domains VALUES ('127.0.59.1', 0, 0, NULL, NULL, '2026-12-31 17:37:48.236771+00', '2026-12-31 17:37:51.21318+00', NULL, true, NULL, NULL, NULL);
INSERT INTO public.ledger_format VALUES (1);
INSERT INTO public.record_versions VALUES ('6ab0ebc9-cbc1-f8d3-37e8-6b560dcc1eb4', 'a8c7cb8d-fb9c-98c2-8001-e4ac50252963', '{"code":"summer"}', 1, '2026-12-31 17:37:05.781+00');
INSERT INTO public.record_versions VALUES ('78685cb0-bbbe-3c4b-47ef-e0164eabdc68', '6e3a0e56-e203-8260-605a-4ff669a16161', '{"code":"spring"}', 1, '2026-12-31 17:37:05.781+00');
INSERT INTO public.record_versions VALUES ('13ea89f6-831c-1c85-5836-69ea66df2ce7', '48be39d3-c825-3cea-6631-dfee67329017', '{"sku":"1","price":10,"name":"Kettle № 1, Zoë''s “best” \\ 10"}', 1, '2026-12-31 17:37:07.22+00');
INSERT INTO public.record_versions VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '36f65bef-fecf-2c52-243f-fe4944ca80c1', '{"sku":"4","price":40,"name":"Kettle № 4, Zoë''s “best” \\ 40"}', 1, '2026-12-31 17:37:07.275+00');
INSERT INTO public.record_versions VALUES ('a0a170a1-c8bb-94e5-c324-575e8d5b3193', '6580e128-d77f-6fe9-d717-978eff6a00d4', '{"sku":"3","price":30,"name":"Kettle № 3, Zoë''s “best” \\ 30"}', 1, '2026-12-31 17:37:07.245+00');
INSERT INTO public.record_versions VALUES ('d4ae0be3-0c36-c909-020e-3d61084e2410', 'b5d51dda-34ee-0c19-92dd-c4de1aaa71b5', '{"sku":"2","price":20,"name":"Kettle № 2, Zoë''s “best” \\ 20"}', 1, '2026-12-31 17:37:07.254+00');
INSERT INTO public.record_versions VALUES ('da3bb823-8b36-3c0c-42bd-f7b42e1aea4e', 'b4a3e03e-431e-e5a3-7725-79a069c99521', '{"sku":"6","price":60,"name":"Kettle № 6, Zoë''s “best” \\ 60"}', 1, '2026-12-31 17:37:07.345+00');
INSERT INTO public.record_versions VALUES ('d12fe2d0-5b07-c6f4-2cb3-55643db8f8a5', '945b862e-5d87-3a6a-106c-0b13b9124341', '{"sku":"5","price":50,"name":"Kettle № 5, Zoë''s “best” \\ 50"}', 1, '2026-12-31 17:37:07.514+00');
INSERT INTO public.record_versions VALUES ('634f486c-35de-99e8-9292-101e1af37346', '0785149d-ea89-728b-8222-137c0d592216', '{"sku":"8","price":80,"name":"Kettle № 8, Zoë''s “best” \\ 80"}', 2, '2026-12-31 17:37:10.441+00');
INSERT INTO public.record_versions VALUES ('6b1b4030-b6bb-53e9-a18d-34f52cba0d56', '21688ff9-8e65-ae50-2b50-f9e8b6aaef1e', '{"sku":"7","price":70,"name":"Kettle № 7, Zoë''s “best” \\ 70"}', 2, '2026-12-31 17:37:10.487+00');
INSERT INTO public.record_versions VALUES ('d4ae0be3-0c36-c909-020e-3d61084e2410', 'cdb9c9f2-31d5-2bb3-c01e-2b355e3396ad', '{"sku":"2","price":22,"name":"Kettle № 2, Zoë''s “best” \\ 22"}', 3, '2026-12-31 17:37:13.955+00');
INSERT INTO public.record_versions VALUES ('3c9f374e-056a-576f-3e42-602996a6d126', '9082362a-effc-a23f-f526-0410c9c0f9c5', '{"sku":"9","price":90,"name":"Kettle № 9, Zoë''s “best” \\ 90"}', 3, '2026-12-31 17:37:14.078+00');
INSERT INTO public.record_versions VALUES ('357d1b5f-5e53-a684-dec5-93e9a8971489', '78268b74-a7c7-169a-7f85-b0e18d1c71bf', '{"code":"autumn"}', 4, '2026-12-31 17:37:17.631+00');
INSERT INTO public.record_versions VALUES ('da3bb823-8b36-3c0c-42bd-f7b42e1aea4e', '4e08a198-90ba-40a3-534f-3967a618d7a6', '{"sku":"6","price":66,"name":"Kettle № 6, Zoë''s “best” \\ 66"}', 5, '2026-12-31 17:37:21.565+00');
INSERT INTO public.record_versions VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '7a6a0b7c-37e5-45b4-f48f-5922c73ffc62', '{"sku":"4","price":44,"name":"Kettle № 4, Zoë''s “best” \\ 44"}', 6, '2026-12-31 17:37:25.285+00');
INSERT INTO public.record_versions VALUES ('54e53359-3ae3-7d14-9ba2-df6ca15b83fd', 'da2abcf2-9f8f-39c3-0501-75708150933f', '{"day":"2026-01-01"}', 9, '2026-12-31 17:37:41.522+00');
INSERT INTO public.record_versions VALUES ('ca771451-0063-2067-d934-20afdbe4607a', 'a31e3926-4957-e894-9ec0-bb8eae883735', '{"day":"2026-01-03"}', 11, '2026-12-31 17:37:42.553+00');
INSERT INTO public.record_versions VALUES ('341a6b95-2a1d-f059-b35c-36f0620e7e79', 'dc6d822c-ccc3-f5ec-fd81-fb721e34f1a0', '{"code":"winter"}', 12, '2026-12-31 17:37:47.169+00');
INSERT INTO public.record_versions VALUES ('13ea89f6-831c-1c85-5836-69ea66df2ce7', 'c76a1c97-3457-a7eb-bbba-c7a46a1ce2ed', '{"sku":"1","price":11,"name":"Kettle № 1, Zoë''s “best” \\ 11"}', 12, '2026-12-31 17:37:47.377+00');
INSERT INTO public.records VALUES ('6ab0ebc9-cbc1-f8d3-37e8-6b560dcc1eb4', 'a8c7cb8d-fb9c-98c2-8001-e4ac50252963', 'shop', 'offer', 'summer', 1, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:05.781+00', '\xab482610f7db046a552f0b2fb782b595a7de47c86ad3496bb660f7d0fbf23613', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.records VALUES ('634f486c-35de-99e8-9292-101e1af37346', '0785149d-ea89-728b-8222-137c0d592216', 'shop', 'product', '8', 8, 'http://127.0.59.1:4759/p/8', 200, 'http', '2026-12-31 17:37:31.71+00', '\xf9f8fc2ea56958c8e49df1e841d6e5378cca70b66cd4b36434fa278cabf50632', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', NULL);
INSERT INTO public.records VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '7a6a0b7c-37e5-45b4-f48f-5922c73ffc62', 'shop', 'product', '4', 8, 'http://127.0.59.1:4759/p/4', 200, 'http', '2026-12-31 17:37:31.71+00', '\xce8a3ffb84042991bd95dff1986beacc6f101916f805b99359e56b5b8fe569f1', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', NULL);
INSERT INTO public.records VALUES ('6b1b4030-b6bb-53e9-a18d-34f52cba0d56', '21688ff9-8e65-ae50-2b50-f9e8b6aaef1e', 'shop', 'product', '7', 8, 'http://127.0.59.1:4759/p/7', 200, 'http', '2026-12-31 17:37:31.747+00', '\x71251ac02e6454a0357aaa47b541b51348f3f1f19f374829ebbbc904cf141579', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', NULL);
INSERT INTO public.records VALUES ('54e53359-3ae3-7d14-9ba2-df6ca15b83fd', 'da2abcf2-9f8f-39c3-0501-75708150933f', 'news', 'story', '2026-01-01', 9, 'http://127.0.59.1:4759/news/2026-01-01', 200, 'http', '2026-12-31 17:37:41.522+00', '\xdf0be784a8103b1ccbc2cbb24e872fdf6283d35a6683e3de970983260c59c60e', 'b8fb8bfc-73d7-bd2b-78be-05326af93cef', '2026-01-01 00:00:00+00');
INSERT INTO public.records VALUES ('ca771451-0063-2067-d934-20afdbe4607a', 'a31e3926-4957-e894-9ec0-bb8eae883735', 'news', 'story', '2026-01-03', 11, 'http://127.0.59.1:4759/news/2026-01-03', 200, 'http', '2026-12-31 17:37:42.553+00', '\x57301d0370ace30dd63da86acf03fcf37f8e13d4f5eaa2640630e1dfa0460885', 'bef91b06-6a6f-d69c-f277-1b4fbef86533', '2026-01-03 00:00:00+00');
INSERT INTO public.records VALUES ('341a6b95-2a1d-f059-b35c-36f0620e7e79', 'dc6d822c-ccc3-f5ec-fd81-fb721e34f1a0', 'shop', 'offer', 'winter', 12, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:47.169+00', '\x02ffb3973dec71efa9f1b560d2edc6a83a6ef151338e0a45ecf7060be6ec3fed', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.records VALUES ('78685cb0-bbbe-3c4b-47ef-e0164eabdc68', '6e3a0e56-e203-8260-605a-4ff669a16161', 'shop', 'offer', 'spring', 12, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:47.169+00', '\x02ffb3973dec71efa9f1b560d2edc6a83a6ef151338e0a45ecf7060be6ec3fed', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.records VALUES ('13ea89f6-831c-1c85-5836-69ea66df2ce7', 'c76a1c97-3457-a7eb-bbba-c7a46a1ce2ed', 'shop', 'product', '1', 12, 'http://127.0.59.1:4759/p/1', 200, 'http', '2026-12-31 17:37:47.377+00', '\x122503f854fa19d760d77c87cce4dd46f758cc0c1374b5a0c429adaed2035869', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.records VALUES ('d4ae0be3-0c36-c909-020e-3d61084e2410', 'b5d51dda-34ee-0c19-92dd-c4de1aaa71b5', 'shop', 'product', '2', 12, 'http://127.0.59.1:4759/p/2', 200, 'http', '2026-12-31 17:37:47.398+00', '\x8d6b00d3c4c2325ac48b4ca2b7aea4c74675ef6561b1e8ea7d933a77d974e84f', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.records VALUES ('357d1b5f-5e53-a684-dec5-93e9a8971489', '78268b74-a7c7-169a-7f85-b0e18d1c71bf', 'shop', 'offer', 'autumn', 5, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:21.324+00', '\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.records VALUES ('3c9f374e-056a-576f-3e42-602996a6d126', '9082362a-effc-a23f-f526-0410c9c0f9c5', 'shop', 'product', '9', 5, 'http://127.0.59.1:4759/p/9', 200, 'http', '2026-12-31 17:37:21.636+00', '\x40e53edbd101887730da72969066cc9c0db4fd22ae0e3bbbf00ca13933569bc3', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.records VALUES ('d12fe2d0-5b07-c6f4-2cb3-55643db8f8a5', '945b862e-5d87-3a6a-106c-0b13b9124341', 'shop', 'product', '5', 5, 'http://127.0.59.1:4759/p/5', 200, 'http', '2026-12-31 17:37:21.787+00', '\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.records VALUES ('a0a170a1-c8bb-94e5-c324-575e8d5b3193', '6580e128-d77f-6fe9-d717-978eff6a00d4', 'shop', 'product', '3', 5, 'http://127.0.59.1:4759/p/3', 200, 'http', '2026-12-31 17:37:21.507+00', '\x7a52ca972e52569b3e8aaabca4e33de8fe9abcf03af09ef4e0dd88b575dc6375', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.records VALUES ('da3bb823-8b36-3c0c-42bd-f7b42e1aea4e', '4e08a198-90ba-40a3-534f-3967a618d7a6', 'shop', 'product', '6', 5, 'http://127.0.59.1:4759/p/6', 200, 'http', '2026-12-31 17:37:21.565+00', '\x1e5b2dd99804f56724a267300a85a23edcbf9e0c36fe9df1ea724b2ad1d68f3a', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL);
INSERT INTO public.rejections VALUES (5, 35, 0, 'product', 'product: price: Invalid input: expected number, received null', '{"sku":"2","price":null,"name":"Kettle № 2, Zoë''s “best” \\ ask"}');
INSERT INTO public.released VALUES ('634f486c-35de-99e8-9292-101e1af37346', '0785149d-ea89-728b-8222-137c0d592216', 'shop', 'product', '8', 8, 'http://127.0.59.1:4759/p/8', 200, 'http', '2026-12-31 17:37:31.71+00', '\xf9f8fc2ea56958c8e49df1e841d6e5378cca70b66cd4b36434fa278cabf50632', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', NULL, '{154f8e35-e2e4-be8f-1295-dfbaf5c11c09}');
INSERT INTO public.released VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '7a6a0b7c-37e5-45b4-f48f-5922c73ffc62', 'shop', 'product', '4', 8, 'http://127.0.59.1:4759/p/4', 200, 'http', '2026-12-31 17:37:31.71+00', '\xce8a3ffb84042991bd95dff1986beacc6f101916f805b99359e56b5b8fe569f1', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', NULL, '{cd898948-87b0-5896-bddc-d1f2ee5173c8,154f8e35-e2e4-be8f-1295-dfbaf5c11c09}');
INSERT INTO public.released VALUES ('6b1b4030-b6bb-53e9-a18d-34f52cba0d56', '21688ff9-8e65-ae50-2b50-f9e8b6aaef1e', 'shop', 'product', '7', 8, 'http://127.0.59.1:4759/p/7', 200, 'http', '2026-12-31 17:37:31.747+00', '\x71251ac02e6454a0357aaa47b541b51348f3f1f19f374829ebbbc904cf141579', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', NULL, '{154f8e35-e2e4-be8f-1295-dfbaf5c11c09}');
INSERT INTO public.released VALUES ('54e53359-3ae3-7d14-9ba2-df6ca15b83fd', 'da2abcf2-9f8f-39c3-0501-75708150933f', 'news', 'story', '2026-01-01', 9, 'http://127.0.59.1:4759/news/2026-01-01', 200, 'http', '2026-12-31 17:37:41.522+00', '\xdf0be784a8103b1ccbc2cbb24e872fdf6283d35a6683e3de970983260c59c60e', 'b8fb8bfc-73d7-bd2b-78be-05326af93cef', '2026-01-01 00:00:00+00', '{b8fb8bfc-73d7-bd2b-78be-05326af93cef}');
INSERT INTO public.released VALUES ('ca771451-0063-2067-d934-20afdbe4607a', 'a31e3926-4957-e894-9ec0-bb8eae883735', 'news', 'story', '2026-01-03', 11, 'http://127.0.59.1:4759/news/2026-01-03', 200, 'http', '2026-12-31 17:37:42.553+00', '\x57301d0370ace30dd63da86acf03fcf37f8e13d4f5eaa2640630e1dfa0460885', 'bef91b06-6a6f-d69c-f277-1b4fbef86533', '2026-01-03 00:00:00+00', '{bef91b06-6a6f-d69c-f277-1b4fbef86533}');
INSERT INTO public.released VALUES ('13ea89f6-831c-1c85-5836-69ea66df2ce7', '48be39d3-c825-3cea-6631-dfee67329017', 'shop', 'product', '1', 4, 'http://127.0.59.1:4759/p/1', 200, 'http', '2026-12-31 17:37:17.941+00', '\x0d0a879fc24420d44350ac55432df7ecf8f28dd89376a424d2b47f55a44c0f7d', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL, '{cd898948-87b0-5896-bddc-d1f2ee5173c8}');
INSERT INTO public.released VALUES ('357d1b5f-5e53-a684-dec5-93e9a8971489', '78268b74-a7c7-169a-7f85-b0e18d1c71bf', 'shop', 'offer', 'autumn', 4, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:17.631+00', '\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL, '{cd898948-87b0-5896-bddc-d1f2ee5173c8}');
INSERT INTO public.released VALUES ('3c9f374e-056a-576f-3e42-602996a6d126', '9082362a-effc-a23f-f526-0410c9c0f9c5', 'shop', 'product', '9', 4, 'http://127.0.59.1:4759/p/9', 200, 'http', '2026-12-31 17:37:18.149+00', '\x40e53edbd101887730da72969066cc9c0db4fd22ae0e3bbbf00ca13933569bc3', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL, '{cd898948-87b0-5896-bddc-d1f2ee5173c8}');
INSERT INTO public.released VALUES ('78685cb0-bbbe-3c4b-47ef-e0164eabdc68', '6e3a0e56-e203-8260-605a-4ff669a16161', 'shop', 'offer', 'spring', 4, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:17.631+00', '\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL, '{cd898948-87b0-5896-bddc-d1f2ee5173c8}');
INSERT INTO public.released VALUES ('a0a170a1-c8bb-94e5-c324-575e8d5b3193', '6580e128-d77f-6fe9-d717-978eff6a00d4', 'shop', 'product', '3', 4, 'http://127.0.59.1:4759/p/3', 200, 'http', '2026-12-31 17:37:17.951+00', '\x7a52ca972e52569b3e8aaabca4e33de8fe9abcf03af09ef4e0dd88b575dc6375', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL, '{cd898948-87b0-5896-bddc-d1f2ee5173c8}');
INSERT INTO public.released VALUES ('d12fe2d0-5b07-c6f4-2cb3-55643db8f8a5', '945b862e-5d87-3a6a-106c-0b13b9124341', 'shop', 'product', '5', 4, 'http://127.0.59.1:4759/p/5', 200, 'http', '2026-12-31 17:37:18.321+00', '\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL, '{cd898948-87b0-5896-bddc-d1f2ee5173c8}');
INSERT INTO public.released VALUES ('d4ae0be3-0c36-c909-020e-3d61084e2410', 'b5d51dda-34ee-0c19-92dd-c4de1aaa71b5', 'shop', 'product', '2', 4, 'http://127.0.59.1:4759/p/2', 200, 'http', '2026-12-31 17:37:17.969+00', '\x8d6b00d3c4c2325ac48b4ca2b7aea4c74675ef6561b1e8ea7d933a77d974e84f', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL, '{cd898948-87b0-5896-bddc-d1f2ee5173c8}');
INSERT INTO public.released VALUES ('da3bb823-8b36-3c0c-42bd-f7b42e1aea4e', 'b4a3e03e-431e-e5a3-7725-79a069c99521', 'shop', 'product', '6', 4, 'http://127.0.59.1:4759/p/6', 200, 'http', '2026-12-31 17:37:18.083+00', '\x3ba419dd748b81f75eedc1ac3dd592fde96c6432f8ad92ac265be97b7881d327', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', NULL, '{cd898948-87b0-5896-bddc-d1f2ee5173c8}');
INSERT INTO public.releases OVERRIDING SYSTEM VALUE VALUES (1, 'shop', 1, 'cd898948-87b0-5896-bddc-d1f2ee5173c8', false, '{"discovered":7,"starts":1,"network.bytes":562,"network.fetched":7,"status.200":7,"done":7,"kind.offer":2,"change.added":8,"network.redirects":1,"kind.product":6}', '2026-12-31 17:37:07.77158+00');
INSERT INTO public.releases OVERRIDING SYSTEM VALUE VALUES (2, 'shop', 2, '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', false, '{"discovered":4,"starts":1,"network.bytes":213,"network.fetched":3,"status.200":4,"done":4,"network.notModified":1,"kind.product":3,"change.added":2,"change.unchanged":1}', '2026-12-31 17:37:10.837811+00');
INSERT INTO public.releases OVERRIDING SYSTEM VALUE VALUES (3, 'shop', 3, 'cd898948-87b0-5896-bddc-d1f2ee5173c8', false, '{"discovered":7,"starts":1,"network.bytes":299,"network.fetched":3,"status.200":7,"done":7,"kind.offer":1,"change.unchanged":5,"network.notModified":4,"network.redirects":1,"kind.product":6,"change.changed":1,"change.added":1}', '2026-12-31 17:37:14.707738+00');
INSERT INTO public.releases OVERRIDING SYSTEM VALUE VALUES (4, 'shop', 4, 'cd898948-87b0-5896-bddc-d1f2ee5173c8', false, '{"discovered":8,"starts":1,"network.bytes":275,"network.fetched":2,"status.200":8,"done":8,"kind.offer":2,"change.added":2,"change.unchanged":6,"network.notModified":6,"network.redirects":1,"kind.product":7,"change.changed":1}', '2026-12-31 17:37:18.625884+00');
INSERT INTO public.releases OVERRIDING SYSTEM VALUE VALUES (5, 'shop', 6, '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', true, '{"discovered":4,"starts":1,"network.notModified":2,"status.200":3,"done":3,"network.bytes":62,"network.fetched":2,"kind.product":2,"change.changed":1,"change.unchanged":1,"status.500":1,"failed.status":1,"change.added":0,"change.removed":0}', '2026-12-31 17:37:28.457933+00');
INSERT INTO public.releases OVERRIDING SYSTEM VALUE VALUES (6, 'shop', 7, '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', false, '{"discovered":4,"starts":1,"network.notModified":4,"status.200":4,"done":4,"kind.product":3,"change.unchanged":3}', '2026-12-31 17:37:32.07638+00');
INSERT INTO public.releases OVERRIDING SYSTEM VALUE VALUES (7, 'shop', 8, '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', false, '{"discovered":4,"starts":1,"network.fromStore":4,"status.200":4,"done":4,"kind.product":3,"change.unchanged":3}', '2026-12-31 17:37:34.976854+00');
INSERT INTO public.releases OVERRIDING SYSTEM VALUE VALUES (8, 'news', 9, 'b8fb8bfc-73d7-bd2b-78be-05326af93cef', false, '{"discovered":1,"starts":1,"network.bytes":19,"network.fetched":1,"status.200":1,"done":1,"kind.story":1,"change.added":1}', '2026-12-31 17:37:41.648588+00');
INSERT INTO public.releases OVERRIDING SYSTEM VALUE VALUES (9, 'news', 11, 'bef91b06-6a6f-d69c-f277-1b4fbef86533', false, '{"discovered":1,"starts":1,"network.bytes":19,"network.fetched":1,"status.200":1,"done":1,"kind.story":1,"change.added":1}', '2026-12-31 17:37:42.778475+00');
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (15, 3, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:13.362253+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (16, 3, '8ed0db20-8157-91e5-e110-606adab838f6', 'page', 'http://127.0.59.1:4759/aisle/a', '{"handler":"parse"}', true, NULL, 0, 0, 'done', 'ae4ac15c-f2a7-6815-ec6d-1e9c0792c0ae', 'http://127.0.59.1:4759', NULL, NULL, 3, NULL, NULL, '2026-12-31 17:37:13.643924+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (17, 3, '1c0d5081-4bea-8305-d560-45645dbb0140', 'page', 'http://127.0.59.1:4759/p/1', '{"handler":"product"}', false, 16, 1, 0, 'done', '9b2fd93c-a6db-055b-5080-1bb7978f9b16', 'http://127.0.59.1:4759', NULL, NULL, 3, NULL, NULL, '2026-12-31 17:37:14.076718+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (18, 3, '78274b23-b716-2f31-6aa0-906857cfe6bf', 'page', 'http://127.0.59.1:4759/p/2', '{"handler":"product"}', false, 16, 1, 0, 'done', '1a754ce3-bff2-3469-ea47-bf7847c578bf', 'http://127.0.59.1:4759', NULL, NULL, 3, NULL, NULL, '2026-12-31 17:37:14.076718+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (19, 3, '5e38b39c-e5a1-c04e-9879-28b077ec46ef', 'page', 'http://127.0.59.1:4759/p/4', '{"handler":"product"}', false, 16, 1, 0, 'done', 'd619ab89-78d0-5b2c-a839-328a9d50f8e7', 'http://127.0.59.1:4759', NULL, NULL, 3, NULL, NULL, '2026-12-31 17:37:14.076718+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (21, 3, 'db180f1d-e21d-b75b-01dc-552c43dcd0ac', 'page', 'http://127.0.59.1:4759/p/6', '{"handler":"product"}', false, 16, 1, 0, 'done', '36bc12e3-6339-41c9-d86d-053d7954081e', 'http://127.0.59.1:4759', NULL, NULL, 3, NULL, NULL, '2026-12-31 17:37:14.179241+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (22, 3, 'a139deb0-8f5d-f142-b10c-0e0bff1acdaa', 'page', 'http://127.0.59.1:4759/p/9', '{"handler":"product"}', false, 16, 1, 0, 'done', 'df9c250b-06bc-d2f9-fecf-0a3969371ce9', 'http://127.0.59.1:4759', NULL, NULL, 3, NULL, NULL, '2026-12-31 17:37:14.179241+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (20, 3, '3acd7e39-b5dc-53bf-0930-d2b06979057e', 'page', 'http://127.0.59.1:4759/old/5', '{"handler":"product"}', false, 16, 1, 0, 'done', '36629c50-493a-f4fb-76e0-c41995306992', 'http://127.0.59.1:4759', '{"url":"http://127.0.59.1:4759/p/5","trail":["b248f72133c202ff77247fc8a83ec54a"],"stateful":false,"foreign":false}', '1cede935-4e4c-88a0-ff24-72ea3b5e9b8b', 3, NULL, NULL, '2026-12-31 17:37:14.223319+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (23, 4, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:17.472745+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (24, 4, '8ed0db20-8157-91e5-e110-606adab838f6', 'page', 'http://127.0.59.1:4759/aisle/a', '{"handler":"parse"}', true, NULL, 0, 0, 'done', 'ae4ac15c-f2a7-6815-ec6d-1e9c0792c0ae', 'http://127.0.59.1:4759', NULL, NULL, 4, NULL, NULL, '2026-12-31 17:37:17.702418+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (30, 4, 'db180f1d-e21d-b75b-01dc-552c43dcd0ac', 'page', 'http://127.0.59.1:4759/p/6', '{"handler":"product"}', false, 24, 1, 0, 'done', '36bc12e3-6339-41c9-d86d-053d7954081e', 'http://127.0.59.1:4759', NULL, NULL, 4, NULL, NULL, '2026-12-31 17:37:18.169952+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (29, 4, '3acd7e39-b5dc-53bf-0930-d2b06979057e', 'page', 'http://127.0.59.1:4759/old/5', '{"handler":"product"}', false, 24, 1, 0, 'done', '36629c50-493a-f4fb-76e0-c41995306992', 'http://127.0.59.1:4759', '{"url":"http://127.0.59.1:4759/p/5","trail":["b248f72133c202ff77247fc8a83ec54a"],"stateful":false,"foreign":false}', '1cede935-4e4c-88a0-ff24-72ea3b5e9b8b', 4, NULL, NULL, '2026-12-31 17:37:18.321775+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (32, 5, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:21.061349+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (41, 6, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:24.890286+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (46, 7, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:31.307914+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (56, 9, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:41.350523+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (58, 10, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:41.904888+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (72, 12, 'c8a09062-90a8-6646-d4f4-abb0ebdda78f', 'page', 'http://127.0.59.1:4759/p/12', '{"handler":"product"}', false, 63, 1, 0, 'fetching', '0c2852b5-fbb0-312f-4b46-b5b331ac3ff7', 'http://127.0.59.1:4759', NULL, NULL, NULL, '719ac8f0-a86e-46ee-aa3a-dd8ee2691d1c', '2026-12-31 17:37:55.400892+00', NULL, 0, false, false, false, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (28, 4, '5e38b39c-e5a1-c04e-9879-28b077ec46ef', 'page', 'http://127.0.59.1:4759/p/4', '{"handler":"product"}', false, 24, 1, 0, 'done', 'd619ab89-78d0-5b2c-a839-328a9d50f8e7', 'http://127.0.59.1:4759', NULL, NULL, 4, NULL, NULL, '2026-12-31 17:37:18.093202+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (31, 4, 'a139deb0-8f5d-f142-b10c-0e0bff1acdaa', 'page', 'http://127.0.59.1:4759/p/9', '{"handler":"product"}', false, 24, 1, 0, 'done', 'df9c250b-06bc-d2f9-fecf-0a3969371ce9', 'http://127.0.59.1:4759', NULL, NULL, 4, NULL, NULL, '2026-12-31 17:37:18.169952+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (42, 6, '3df31502-c857-02ae-b2f7-ef1677310171', 'page', 'http://127.0.59.1:4759/aisle/b', '{"handler":"parse"}', true, NULL, 0, 0, 'done', '77b1fef4-50bb-feca-5380-69dda0a7f2b5', 'http://127.0.59.1:4759', NULL, NULL, 6, NULL, NULL, '2026-12-31 17:37:25.136161+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (43, 6, '5e38b39c-e5a1-c04e-9879-28b077ec46ef', 'page', 'http://127.0.59.1:4759/p/4', '{"handler":"product"}', false, 42, 1, 0, 'done', 'd619ab89-78d0-5b2c-a839-328a9d50f8e7', 'http://127.0.59.1:4759', NULL, NULL, 6, NULL, NULL, '2026-12-31 17:37:25.375992+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (45, 6, '3bb07753-f2fc-79d3-4412-9af31816415a', 'page', 'http://127.0.59.1:4759/p/8', '{"handler":"product"}', false, 42, 1, 0, 'done', '947cf9d9-c3e9-215d-9bc4-92b60f08978e', 'http://127.0.59.1:4759', NULL, NULL, 6, NULL, NULL, '2026-12-31 17:37:25.375992+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (44, 6, '26be4520-d7ed-df69-a040-bbf1a12e572a', 'page', 'http://127.0.59.1:4759/p/7', '{"handler":"product"}', false, 42, 1, 0, 'failed', '4e834750-43a1-4d28-5faf-cde2184a0428', 'http://127.0.59.1:4759', NULL, NULL, 6, NULL, NULL, '2026-12-31 17:37:25.499636+00', 0, false, false, false, 0, 'fetch', 'status', 'HTTP 500, and no retry is left', '{"status.500":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (47, 7, '3df31502-c857-02ae-b2f7-ef1677310171', 'page', 'http://127.0.59.1:4759/aisle/b', '{"handler":"parse"}', true, NULL, 0, 0, 'done', '77b1fef4-50bb-feca-5380-69dda0a7f2b5', 'http://127.0.59.1:4759', NULL, NULL, 7, NULL, NULL, '2026-12-31 17:37:31.516321+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (48, 7, '5e38b39c-e5a1-c04e-9879-28b077ec46ef', 'page', 'http://127.0.59.1:4759/p/4', '{"handler":"product"}', false, 47, 1, 0, 'done', 'd619ab89-78d0-5b2c-a839-328a9d50f8e7', 'http://127.0.59.1:4759', NULL, NULL, 7, NULL, NULL, '2026-12-31 17:37:31.710553+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (50, 7, '3bb07753-f2fc-79d3-4412-9af31816415a', 'page', 'http://127.0.59.1:4759/p/8', '{"handler":"product"}', false, 47, 1, 0, 'done', '947cf9d9-c3e9-215d-9bc4-92b60f08978e', 'http://127.0.59.1:4759', NULL, NULL, 7, NULL, NULL, '2026-12-31 17:37:31.710553+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (49, 7, '26be4520-d7ed-df69-a040-bbf1a12e572a', 'page', 'http://127.0.59.1:4759/p/7', '{"handler":"product"}', false, 47, 1, 0, 'done', '4e834750-43a1-4d28-5faf-cde2184a0428', 'http://127.0.59.1:4759', NULL, NULL, 7, NULL, NULL, '2026-12-31 17:37:31.805997+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (25, 4, '1c0d5081-4bea-8305-d560-45645dbb0140', 'page', 'http://127.0.59.1:4759/p/1', '{"handler":"product"}', false, 24, 1, 0, 'done', '9b2fd93c-a6db-055b-5080-1bb7978f9b16', 'http://127.0.59.1:4759', NULL, NULL, 4, NULL, NULL, '2026-12-31 17:37:18.093202+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (26, 4, '78274b23-b716-2f31-6aa0-906857cfe6bf', 'page', 'http://127.0.59.1:4759/p/2', '{"handler":"product"}', false, 24, 1, 0, 'done', '1a754ce3-bff2-3469-ea47-bf7847c578bf', 'http://127.0.59.1:4759', NULL, NULL, 4, NULL, NULL, '2026-12-31 17:37:18.093202+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (27, 4, '0a5ec6cb-bfd6-e0c5-c52d-6f5a5ca9bf50', 'page', 'http://127.0.59.1:4759/p/3', '{"handler":"product"}', false, 24, 1, 0, 'done', '4bf7cdb6-2b0e-ff59-5b94-df31bc2a361d', 'http://127.0.59.1:4759', NULL, NULL, 4, NULL, NULL, '2026-12-31 17:37:18.093202+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (33, 5, '8ed0db20-8157-91e5-e110-606adab838f6', 'page', 'http://127.0.59.1:4759/aisle/a', '{"handler":"parse"}', true, NULL, 0, 0, 'done', 'ae4ac15c-f2a7-6815-ec6d-1e9c0792c0ae', 'http://127.0.59.1:4759', NULL, NULL, 5, NULL, NULL, '2026-12-31 17:37:21.32549+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (40, 5, 'a139deb0-8f5d-f142-b10c-0e0bff1acdaa', 'page', 'http://127.0.59.1:4759/p/9', '{"handler":"product"}', false, 33, 1, 0, 'done', 'df9c250b-06bc-d2f9-fecf-0a3969371ce9', 'http://127.0.59.1:4759', NULL, NULL, 5, NULL, NULL, '2026-12-31 17:37:21.684878+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (38, 5, '3acd7e39-b5dc-53bf-0930-d2b06979057e', 'page', 'http://127.0.59.1:4759/old/5', '{"handler":"product"}', false, 33, 1, 0, 'done', '36629c50-493a-f4fb-76e0-c41995306992', 'http://127.0.59.1:4759', '{"url":"http://127.0.59.1:4759/p/5","trail":["b248f72133c202ff77247fc8a83ec54a"],"stateful":false,"foreign":false}', '1cede935-4e4c-88a0-ff24-72ea3b5e9b8b', 5, NULL, NULL, '2026-12-31 17:37:21.788756+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (34, 5, '1c0d5081-4bea-8305-d560-45645dbb0140', 'page', 'http://127.0.59.1:4759/p/1', '{"handler":"product"}', false, 33, 1, 0, 'failed', '9b2fd93c-a6db-055b-5080-1bb7978f9b16', 'http://127.0.59.1:4759', NULL, NULL, 5, NULL, NULL, '2026-12-31 17:37:21.649758+00', 0, false, false, false, 0, 'fetch', 'status', 'HTTP 500, and no retry is left', '{"status.500":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (35, 5, '78274b23-b716-2f31-6aa0-906857cfe6bf', 'page', 'http://127.0.59.1:4759/p/2', '{"handler":"product"}', false, 33, 1, 0, 'done', '1a754ce3-bff2-3469-ea47-bf7847c578bf', 'http://127.0.59.1:4759', NULL, NULL, 5, NULL, NULL, '2026-12-31 17:37:21.649758+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1,"rejected":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (36, 5, '0a5ec6cb-bfd6-e0c5-c52d-6f5a5ca9bf50', 'page', 'http://127.0.59.1:4759/p/3', '{"handler":"product"}', false, 33, 1, 0, 'done', '4bf7cdb6-2b0e-ff59-5b94-df31bc2a361d', 'http://127.0.59.1:4759', NULL, NULL, 5, NULL, NULL, '2026-12-31 17:37:21.649758+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (37, 5, '5e38b39c-e5a1-c04e-9879-28b077ec46ef', 'page', 'http://127.0.59.1:4759/p/4', '{"handler":"product"}', false, 33, 1, 0, 'done', 'd619ab89-78d0-5b2c-a839-328a9d50f8e7', 'http://127.0.59.1:4759', NULL, NULL, 5, NULL, NULL, '2026-12-31 17:37:21.649758+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (39, 5, 'db180f1d-e21d-b75b-01dc-552c43dcd0ac', 'page', 'http://127.0.59.1:4759/p/6', '{"handler":"product"}', false, 33, 1, 0, 'done', '36bc12e3-6339-41c9-d86d-053d7954081e', 'http://127.0.59.1:4759', NULL, NULL, 5, NULL, NULL, '2026-12-31 17:37:21.649758+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (51, 8, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:34.539772+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (52, 8, '3df31502-c857-02ae-b2f7-ef1677310171', 'page', 'http://127.0.59.1:4759/aisle/b', '{"handler":"parse"}', true, NULL, 0, 0, 'done', '77b1fef4-50bb-feca-5380-69dda0a7f2b5', 'http://127.0.59.1:4759', NULL, NULL, 7, NULL, NULL, '2026-12-31 17:37:34.787875+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (53, 8, '5e38b39c-e5a1-c04e-9879-28b077ec46ef', 'page', 'http://127.0.59.1:4759/p/4', '{"handler":"product"}', false, 52, 1, 0, 'done', 'd619ab89-78d0-5b2c-a839-328a9d50f8e7', 'http://127.0.59.1:4759', NULL, NULL, 7, NULL, NULL, '2026-12-31 17:37:34.849959+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (54, 8, '26be4520-d7ed-df69-a040-bbf1a12e572a', 'page', 'http://127.0.59.1:4759/p/7', '{"handler":"product"}', false, 52, 1, 0, 'done', '4e834750-43a1-4d28-5faf-cde2184a0428', 'http://127.0.59.1:4759', NULL, NULL, 7, NULL, NULL, '2026-12-31 17:37:34.849959+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (55, 8, '3bb07753-f2fc-79d3-4412-9af31816415a', 'page', 'http://127.0.59.1:4759/p/8', '{"handler":"product"}', false, 52, 1, 0, 'done', '947cf9d9-c3e9-215d-9bc4-92b60f08978e', 'http://127.0.59.1:4759', NULL, NULL, 7, NULL, NULL, '2026-12-31 17:37:34.849959+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (57, 9, 'd98e0c0d-9c42-f66a-7a26-b37be5817531', 'page', 'http://127.0.59.1:4759/news/2026-01-01', '{"handler":"parse"}', true, NULL, 0, 0, 'done', 'f7af0603-097d-17e5-2798-02744914d7bb', 'http://127.0.59.1:4759', NULL, NULL, 9, NULL, NULL, '2026-12-31 17:37:41.56416+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (59, 10, 'db4175cf-6696-e455-f8ca-955c3b98f6d8', 'page', 'http://127.0.59.1:4759/news/2026-01-02', '{"handler":"parse"}', true, NULL, 0, 0, 'failed', '8e3aaca9-fe3c-e629-22f3-1e8c91075c0c', 'http://127.0.59.1:4759', NULL, NULL, 10, NULL, NULL, '2026-12-31 17:37:42.136317+00', 0, false, false, false, 0, 'fetch', 'status', 'HTTP 403', '{"status.403":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (60, 11, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:42.43513+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (61, 11, '9bb58336-575f-961d-2c90-4e19129aa5dd', 'page', 'http://127.0.59.1:4759/news/2026-01-03', '{"handler":"parse"}', true, NULL, 0, 0, 'done', '52e3b302-fe16-f6fe-84fb-0a16e8144c41', 'http://127.0.59.1:4759', NULL, NULL, 11, NULL, NULL, '2026-12-31 17:37:42.629806+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (62, 12, '5b90071a-ea26-1a5b-8380-35eadaa5066a', 'discover', '', '{"handler":""}', false, NULL, 0, 0, 'done', '5b90071a-ea26-1a5b-8380-35eadaa5066a', '', NULL, NULL, NULL, NULL, NULL, '2026-12-31 17:37:46.992784+00', 0, false, false, false, 0, NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (63, 12, '8ed0db20-8157-91e5-e110-606adab838f6', 'page', 'http://127.0.59.1:4759/aisle/a', '{"handler":"parse"}', true, NULL, 0, 0, 'done', 'ae4ac15c-f2a7-6815-ec6d-1e9c0792c0ae', 'http://127.0.59.1:4759', NULL, NULL, 12, NULL, NULL, '2026-12-31 17:37:47.212634+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (69, 12, 'a139deb0-8f5d-f142-b10c-0e0bff1acdaa', 'page', 'http://127.0.59.1:4759/p/9', '{"handler":"product"}', false, 63, 1, 0, 'fetching', 'df9c250b-06bc-d2f9-fecf-0a3969371ce9', 'http://127.0.59.1:4759', NULL, NULL, NULL, '719ac8f0-a86e-46ee-aa3a-dd8ee2691d1c', '2026-12-31 17:37:55.400892+00', NULL, 0, false, false, false, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (70, 12, '42072d92-3503-54aa-32fc-821c98f50c3b', 'page', 'http://127.0.59.1:4759/p/10', '{"handler":"product"}', false, 63, 1, 0, 'fetching', '2bbb56ed-0376-e993-b8c2-4a4d04e9dddf', 'http://127.0.59.1:4759', NULL, NULL, NULL, '719ac8f0-a86e-46ee-aa3a-dd8ee2691d1c', '2026-12-31 17:37:55.400892+00', NULL, 0, false, false, false, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (71, 12, '32422dea-193c-d8d8-f2c2-20f616e897f8', 'page', 'http://127.0.59.1:4759/p/11', '{"handler":"product"}', false, 63, 1, 0, 'fetching', '803c75bf-caf4-8fec-66f7-254aee5dfa3b', 'http://127.0.59.1:4759', NULL, NULL, NULL, '719ac8f0-a86e-46ee-aa3a-dd8ee2691d1c', '2026-12-31 17:37:55.400892+00', NULL, 0, false, false, false, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (64, 12, '1c0d5081-4bea-8305-d560-45645dbb0140', 'page', 'http://127.0.59.1:4759/p/1', '{"handler":"product"}', false, 63, 1, 0, 'done', '9b2fd93c-a6db-055b-5080-1bb7978f9b16', 'http://127.0.59.1:4759', NULL, NULL, 12, NULL, NULL, '2026-12-31 17:37:47.944834+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (65, 12, '78274b23-b716-2f31-6aa0-906857cfe6bf', 'page', 'http://127.0.59.1:4759/p/2', '{"handler":"product"}', false, 63, 1, 0, 'done', '1a754ce3-bff2-3469-ea47-bf7847c578bf', 'http://127.0.59.1:4759', NULL, NULL, 12, NULL, NULL, '2026-12-31 17:37:47.944834+00', 0, false, false, false, 0, NULL, NULL, NULL, '{"status.200":1}', NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (66, 12, '0a5ec6cb-bfd6-e0c5-c52d-6f5a5ca9bf50', 'page', 'http://127.0.59.1:4759/p/3', '{"handler":"product"}', false, 63, 1, 0, 'fetched', '4bf7cdb6-2b0e-ff59-5b94-df31bc2a361d', 'http://127.0.59.1:4759', NULL, NULL, 12, NULL, NULL, '2026-12-31 17:37:48.236771+00', 0, false, false, false, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (67, 12, '5e38b39c-e5a1-c04e-9879-28b077ec46ef', 'page', 'http://127.0.59.1:4759/p/4', '{"handler":"product"}', false, 63, 1, 0, 'fetched', 'd619ab89-78d0-5b2c-a839-328a9d50f8e7', 'http://127.0.59.1:4759', NULL, NULL, 12, NULL, NULL, '2026-12-31 17:37:48.236771+00', 0, false, false, false, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.requests OVERRIDING SYSTEM VALUE VALUES (68, 12, '3acd7e39-b5dc-53bf-0930-d2b06979057e', 'page', 'http://127.0.59.1:4759/old/5', '{"handler":"product"}', false, 63, 1, 0, 'fetched', '36629c50-493a-f4fb-76e0-c41995306992', 'http://127.0.59.1:4759', '{"url":"http://127.0.59.1:4759/p/5","trail":["b248f72133c202ff77247fc8a83ec54a"],"stateful":false,"foreign":false}', '1cede935-4e4c-88a0-ff24-72ea3b5e9b8b', 12, NULL, NULL, '2026-12-31 17:37:48.236771+00', 0, false, false, false, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.responses VALUES ('ae4ac15c-f2a7-6815-ec6d-1e9c0792c0ae', 3, 'http://127.0.59.1:4759/aisle/a', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"9df7925ab4973d2a25b2d71334ef257f\"","date":"Thu, 31 Dec 2026 17:37:13 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:13.588+00', '\x8d2b3075ecf5c30a12d8e388c549e7e86557591a86536af2d34ae4306839003a', '2026-12-31/17/20261231173713597-a35ecff141958adc.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('9b2fd93c-a6db-055b-5080-1bb7978f9b16', 3, 'http://127.0.59.1:4759/p/1', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"d71e3f9eb707504c7120c96f26659e43\"","date":"Thu, 31 Dec 2026 17:37:13 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:13.901+00', '\x0d0a879fc24420d44350ac55432df7ecf8f28dd89376a424d2b47f55a44c0f7d', '2026-12-31/17/20261231173713993-b3c8c1784ccf81bd.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('d619ab89-78d0-5b2c-a839-328a9d50f8e7', 3, 'http://127.0.59.1:4759/p/4', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"0440decd2c85674f510acd78f5f43258\"","date":"Thu, 31 Dec 2026 17:37:13 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:13.901+00', '\xe6b7104d298406d45310e5eff3c04ab7d9b81481986befb188773e35d84716e9', '2026-12-31/17/20261231173713993-b3c8c1784ccf81bd.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('1a754ce3-bff2-3469-ea47-bf7847c578bf', 3, 'http://127.0.59.1:4759/p/2', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"c0b6497de35658ba6a4fac03b29cfb37\"","date":"Thu, 31 Dec 2026 17:37:13 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:13.955+00', '\x906b4668c01d3dfe5c2c617313d24a4d3e1b63e6f7de68353caf46761df51a3f', '2026-12-31/17/20261231173713993-b3c8c1784ccf81bd.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('b248f721-33c2-02ff-7724-7fc8a83ec54a', 3, 'http://127.0.59.1:4759/old/5', 301, '{"content-type":"text/html; charset=utf-8","etag":"\"d41d8cd98f00b204e9800998ecf8427e\"","location":"/p/5","date":"Thu, 31 Dec 2026 17:37:13 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:13.962+00', NULL, '2026-12-31/17/20261231173713993-b3c8c1784ccf81bd.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('36bc12e3-6339-41c9-d86d-053d7954081e', 3, 'http://127.0.59.1:4759/p/6', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"bcba4b5375150f8a3e4877ee3ad918b5\"","date":"Thu, 31 Dec 2026 17:37:14 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:14.053+00', '\x3ba419dd748b81f75eedc1ac3dd592fde96c6432f8ad92ac265be97b7881d327', '2026-12-31/17/20261231173714113-a10c4d2754eb2a4d.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('df9c250b-06bc-d2f9-fecf-0a3969371ce9', 3, 'http://127.0.59.1:4759/p/9', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"e7d9b44a19bcd768aa2ee9156cd0a467\"","date":"Thu, 31 Dec 2026 17:37:14 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:14.078+00', '\x40e53edbd101887730da72969066cc9c0db4fd22ae0e3bbbf00ca13933569bc3', '2026-12-31/17/20261231173714113-a10c4d2754eb2a4d.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('36629c50-493a-f4fb-76e0-c41995306992', 3, 'http://127.0.59.1:4759/p/5', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"19da006bd198aa1186ce4ffc916a2cc9\"","date":"Thu, 31 Dec 2026 17:37:14 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:14.16+00', '\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', NULL, NULL, true);
INSERT INTO public.responses VALUES ('ae4ac15c-f2a7-6815-ec6d-1e9c0792c0ae', 4, 'http://127.0.59.1:4759/aisle/a', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"27724ddcc49b08a17f3ad1d30c9e59a8\"","date":"Thu, 31 Dec 2026 17:37:17 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:17.631+00', '\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', '2026-12-31/17/20261231173717641-a0296d43efff39ca.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('9b2fd93c-a6db-055b-5080-1bb7978f9b16', 4, 'http://127.0.59.1:4759/p/1', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"d71e3f9eb707504c7120c96f26659e43\"","date":"Thu, 31 Dec 2026 17:37:17 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:17.941+00', '\x0d0a879fc24420d44350ac55432df7ecf8f28dd89376a424d2b47f55a44c0f7d', '2026-12-31/17/20261231173717992-842ec9750499527f.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('4bf7cdb6-2b0e-ff59-5b94-df31bc2a361d', 4, 'http://127.0.59.1:4759/p/3', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"55c563acddcce0fc00817822b0af838a\"","date":"Thu, 31 Dec 2026 17:37:17 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:17.951+00', '\x7a52ca972e52569b3e8aaabca4e33de8fe9abcf03af09ef4e0dd88b575dc6375', '2026-12-31/17/20261231173717992-842ec9750499527f.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('1a754ce3-bff2-3469-ea47-bf7847c578bf', 4, 'http://127.0.59.1:4759/p/2', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"5f885321056a3dd0d029d3888357085c\"","date":"Thu, 31 Dec 2026 17:37:17 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:17.969+00', '\x8d6b00d3c4c2325ac48b4ca2b7aea4c74675ef6561b1e8ea7d933a77d974e84f', '2026-12-31/17/20261231173717992-842ec9750499527f.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('d619ab89-78d0-5b2c-a839-328a9d50f8e7', 4, 'http://127.0.59.1:4759/p/4', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"0440decd2c85674f510acd78f5f43258\"","date":"Thu, 31 Dec 2026 17:37:17 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:17.975+00', '\xe6b7104d298406d45310e5eff3c04ab7d9b81481986befb188773e35d84716e9', '2026-12-31/17/20261231173717992-842ec9750499527f.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('b248f721-33c2-02ff-7724-7fc8a83ec54a', 4, 'http://127.0.59.1:4759/old/5', 301, '{"content-type":"text/html; charset=utf-8","etag":"\"d41d8cd98f00b204e9800998ecf8427e\"","location":"/p/5","date":"Thu, 31 Dec 2026 17:37:17 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:18.05+00', NULL, NULL, NULL, true);
INSERT INTO public.responses VALUES ('36bc12e3-6339-41c9-d86d-053d7954081e', 4, 'http://127.0.59.1:4759/p/6', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"bcba4b5375150f8a3e4877ee3ad918b5\"","date":"Thu, 31 Dec 2026 17:37:18 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:18.083+00', '\x3ba419dd748b81f75eedc1ac3dd592fde96c6432f8ad92ac265be97b7881d327', NULL, NULL, true);
INSERT INTO public.responses VALUES ('df9c250b-06bc-d2f9-fecf-0a3969371ce9', 4, 'http://127.0.59.1:4759/p/9', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"e7d9b44a19bcd768aa2ee9156cd0a467\"","date":"Thu, 31 Dec 2026 17:37:18 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:18.149+00', '\x40e53edbd101887730da72969066cc9c0db4fd22ae0e3bbbf00ca13933569bc3', NULL, NULL, true);
INSERT INTO public.responses VALUES ('36629c50-493a-f4fb-76e0-c41995306992', 4, 'http://127.0.59.1:4759/p/5', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"19da006bd198aa1186ce4ffc916a2cc9\"","date":"Thu, 31 Dec 2026 17:37:18 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:18.321+00', '\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', NULL, NULL, true);
INSERT INTO public.responses VALUES ('ae4ac15c-f2a7-6815-ec6d-1e9c0792c0ae', 5, 'http://127.0.59.1:4759/aisle/a', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"27724ddcc49b08a17f3ad1d30c9e59a8\"","date":"Thu, 31 Dec 2026 17:37:21 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:21.324+00', '\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', NULL, NULL, true);
INSERT INTO public.responses VALUES ('4bf7cdb6-2b0e-ff59-5b94-df31bc2a361d', 5, 'http://127.0.59.1:4759/p/3', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"55c563acddcce0fc00817822b0af838a\"","date":"Thu, 31 Dec 2026 17:37:21 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:21.507+00', '\x7a52ca972e52569b3e8aaabca4e33de8fe9abcf03af09ef4e0dd88b575dc6375', '2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('d619ab89-78d0-5b2c-a839-328a9d50f8e7', 5, 'http://127.0.59.1:4759/p/4', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"0440decd2c85674f510acd78f5f43258\"","date":"Thu, 31 Dec 2026 17:37:21 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:21.526+00', '\xe6b7104d298406d45310e5eff3c04ab7d9b81481986befb188773e35d84716e9', '2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('1a754ce3-bff2-3469-ea47-bf7847c578bf', 5, 'http://127.0.59.1:4759/p/2', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"dfa68f130da3cdbb24e6d44393191b37\"","date":"Thu, 31 Dec 2026 17:37:21 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:21.526+00', '\xb99371c2cfedccc4b783cc94f38bf8afaa8af985efab2f88b7a2c3406fca2835', '2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('36bc12e3-6339-41c9-d86d-053d7954081e', 5, 'http://127.0.59.1:4759/p/6', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"57179ba638b1af31154b25271e6add8e\"","date":"Thu, 31 Dec 2026 17:37:21 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:21.565+00', '\x1e5b2dd99804f56724a267300a85a23edcbf9e0c36fe9df1ea724b2ad1d68f3a', '2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('b248f721-33c2-02ff-7724-7fc8a83ec54a', 5, 'http://127.0.59.1:4759/old/5', 301, '{"content-type":"text/html; charset=utf-8","etag":"\"d41d8cd98f00b204e9800998ecf8427e\"","location":"/p/5","date":"Thu, 31 Dec 2026 17:37:21 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:21.565+00', NULL, '2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('df9c250b-06bc-d2f9-fecf-0a3969371ce9', 5, 'http://127.0.59.1:4759/p/9', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"e7d9b44a19bcd768aa2ee9156cd0a467\"","date":"Thu, 31 Dec 2026 17:37:21 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:21.636+00', '\x40e53edbd101887730da72969066cc9c0db4fd22ae0e3bbbf00ca13933569bc3', NULL, NULL, true);
INSERT INTO public.responses VALUES ('36629c50-493a-f4fb-76e0-c41995306992', 5, 'http://127.0.59.1:4759/p/5', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"19da006bd198aa1186ce4ffc916a2cc9\"","date":"Thu, 31 Dec 2026 17:37:21 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:21.787+00', '\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', NULL, NULL, true);
INSERT INTO public.responses VALUES ('9b2fd93c-a6db-055b-5080-1bb7978f9b16', 5, 'http://127.0.59.1:4759/p/1', 500, '{"content-type":"text/html; charset=utf-8","etag":"\"d41d8cd98f00b204e9800998ecf8427e\"","date":"Thu, 31 Dec 2026 17:37:21 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:21.495+00', '\xe3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', '2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', NULL, false);
INSERT INTO public.responses VALUES ('77b1fef4-50bb-feca-5380-69dda0a7f2b5', 6, 'http://127.0.59.1:4759/aisle/b', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"976260dd2b95ae402383aa2d47824c55\"","date":"Thu, 31 Dec 2026 17:37:25 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:25.129+00', '\x032889ff873688486f62d2a9b62b50fd16f87aebe5b79de0bfbccee71db22795', NULL, NULL, true);
INSERT INTO public.responses VALUES ('d619ab89-78d0-5b2c-a839-328a9d50f8e7', 6, 'http://127.0.59.1:4759/p/4', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"55ccd2c866e2ec0ae6f2a1c8da792993\"","date":"Thu, 31 Dec 2026 17:37:25 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:25.285+00', '\xce8a3ffb84042991bd95dff1986beacc6f101916f805b99359e56b5b8fe569f1', '2026-12-31/17/20261231173725322-afbf9d18eec5a9d5.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('947cf9d9-c3e9-215d-9bc4-92b60f08978e', 6, 'http://127.0.59.1:4759/p/8', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"b9025dbca6aefa8a663b965bc6dc5d03\"","date":"Thu, 31 Dec 2026 17:37:25 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:25.315+00', '\xf9f8fc2ea56958c8e49df1e841d6e5378cca70b66cd4b36434fa278cabf50632', '2026-12-31/17/20261231173725322-afbf9d18eec5a9d5.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('4e834750-43a1-4d28-5faf-cde2184a0428', 6, 'http://127.0.59.1:4759/p/7', 500, '{"content-type":"text/html; charset=utf-8","etag":"\"d41d8cd98f00b204e9800998ecf8427e\"","date":"Thu, 31 Dec 2026 17:37:25 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:25.316+00', '\xe3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', '2026-12-31/17/20261231173725397-961a00d7134bf1c0.warc.gz', NULL, false);
INSERT INTO public.responses VALUES ('77b1fef4-50bb-feca-5380-69dda0a7f2b5', 7, 'http://127.0.59.1:4759/aisle/b', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"976260dd2b95ae402383aa2d47824c55\"","date":"Thu, 31 Dec 2026 17:37:31 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:31.511+00', '\x032889ff873688486f62d2a9b62b50fd16f87aebe5b79de0bfbccee71db22795', NULL, NULL, true);
INSERT INTO public.responses VALUES ('d619ab89-78d0-5b2c-a839-328a9d50f8e7', 7, 'http://127.0.59.1:4759/p/4', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"55ccd2c866e2ec0ae6f2a1c8da792993\"","date":"Thu, 31 Dec 2026 17:37:31 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:31.71+00', '\xce8a3ffb84042991bd95dff1986beacc6f101916f805b99359e56b5b8fe569f1', NULL, NULL, true);
INSERT INTO public.responses VALUES ('947cf9d9-c3e9-215d-9bc4-92b60f08978e', 7, 'http://127.0.59.1:4759/p/8', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"b9025dbca6aefa8a663b965bc6dc5d03\"","date":"Thu, 31 Dec 2026 17:37:31 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:31.71+00', '\xf9f8fc2ea56958c8e49df1e841d6e5378cca70b66cd4b36434fa278cabf50632', NULL, NULL, true);
INSERT INTO public.responses VALUES ('4e834750-43a1-4d28-5faf-cde2184a0428', 7, 'http://127.0.59.1:4759/p/7', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"c66f9c2ba48d438d394454c47aa510a1\"","date":"Thu, 31 Dec 2026 17:37:31 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:31.747+00', '\x71251ac02e6454a0357aaa47b541b51348f3f1f19f374829ebbbc904cf141579', NULL, NULL, true);
INSERT INTO public.responses VALUES ('f7af0603-097d-17e5-2798-02744914d7bb', 9, 'http://127.0.59.1:4759/news/2026-01-01', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"6aba762ef660d755376699324059f6b9\"","date":"Thu, 31 Dec 2026 17:37:41 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:41.522+00', '\xdf0be784a8103b1ccbc2cbb24e872fdf6283d35a6683e3de970983260c59c60e', '2026-12-31/17/20261231173741527-944e19e3f76b7234.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('8e3aaca9-fe3c-e629-22f3-1e8c91075c0c', 10, 'http://127.0.59.1:4759/news/2026-01-02', 403, '{"content-type":"text/html; charset=utf-8","etag":"\"d41d8cd98f00b204e9800998ecf8427e\"","date":"Thu, 31 Dec 2026 17:37:42 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:42.028+00', '\xe3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', '2026-12-31/17/20261231173742032-8185121df05207d7.warc.gz', NULL, false);
INSERT INTO public.responses VALUES ('52e3b302-fe16-f6fe-84fb-0a16e8144c41', 11, 'http://127.0.59.1:4759/news/2026-01-03', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"9b2a91be6787b5cebd4fe35756f7d416\"","date":"Thu, 31 Dec 2026 17:37:42 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:42.553+00', '\x57301d0370ace30dd63da86acf03fcf37f8e13d4f5eaa2640630e1dfa0460885', '2026-12-31/17/20261231173742560-960ff562f5f1af35.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('ae4ac15c-f2a7-6815-ec6d-1e9c0792c0ae', 12, 'http://127.0.59.1:4759/aisle/a', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"a5b180e2f5dfdf920b0e1a37b9601e5f\"","date":"Thu, 31 Dec 2026 17:37:47 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:47.169+00', '\x02ffb3973dec71efa9f1b560d2edc6a83a6ef151338e0a45ecf7060be6ec3fed', '2026-12-31/17/20261231173747176-a46999f7e847804b.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('9b2fd93c-a6db-055b-5080-1bb7978f9b16', 12, 'http://127.0.59.1:4759/p/1', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"a8b54a904dc89ccd3f3e3fe88feeb226\"","date":"Thu, 31 Dec 2026 17:37:47 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:47.377+00', '\x122503f854fa19d760d77c87cce4dd46f758cc0c1374b5a0c429adaed2035869', '2026-12-31/17/20261231173747883-b693576ee5c53dea.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('1a754ce3-bff2-3469-ea47-bf7847c578bf', 12, 'http://127.0.59.1:4759/p/2', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"5f885321056a3dd0d029d3888357085c\"","date":"Thu, 31 Dec 2026 17:37:47 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:47.398+00', '\x8d6b00d3c4c2325ac48b4ca2b7aea4c74675ef6561b1e8ea7d933a77d974e84f', '2026-12-31/17/20261231173747883-b693576ee5c53dea.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('b248f721-33c2-02ff-7724-7fc8a83ec54a', 12, 'http://127.0.59.1:4759/old/5', 301, '{"content-type":"text/html; charset=utf-8","etag":"\"d41d8cd98f00b204e9800998ecf8427e\"","location":"/p/5","date":"Thu, 31 Dec 2026 17:37:47 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:47.441+00', NULL, '2026-12-31/17/20261231173747883-b693576ee5c53dea.warc.gz', NULL, true);
INSERT INTO public.responses VALUES ('4bf7cdb6-2b0e-ff59-5b94-df31bc2a361d', 12, 'http://127.0.59.1:4759/p/3', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"55c563acddcce0fc00817822b0af838a\"","date":"Thu, 31 Dec 2026 17:37:48 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:48.201+00', '\x7a52ca972e52569b3e8aaabca4e33de8fe9abcf03af09ef4e0dd88b575dc6375', NULL, NULL, true);
INSERT INTO public.responses VALUES ('d619ab89-78d0-5b2c-a839-328a9d50f8e7', 12, 'http://127.0.59.1:4759/p/4', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"55ccd2c866e2ec0ae6f2a1c8da792993\"","date":"Thu, 31 Dec 2026 17:37:48 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:48.212+00', '\xce8a3ffb84042991bd95dff1986beacc6f101916f805b99359e56b5b8fe569f1', NULL, NULL, true);
INSERT INTO public.responses VALUES ('36629c50-493a-f4fb-76e0-c41995306992', 12, 'http://127.0.59.1:4759/p/5', 200, '{"content-type":"text/html; charset=utf-8","etag":"\"19da006bd198aa1186ce4ffc916a2cc9\"","date":"Thu, 31 Dec 2026 17:37:48 GMT","connection":"keep-alive","keep-alive":"timeout=600","transfer-encoding":"chunked"}', 'http', '2026-12-31 17:37:48.236+00', '\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', NULL, NULL, true);
INSERT INTO public.robots VALUES ('http://127.0.59.1:4759', '224da172-85b4-45ea-b419-cfe85cff57eb', '\x', '2027-01-01 17:37:05.668719+00');
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (1, 'shop', '{"aisle":"a"}', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', '92f5c5d5dae1628a', '0.2.1', '{"name":"shop","scope":{},"politeness":{"rate":1000,"concurrency":2,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"aisle","description":null,"required":true,"default":null}],"license":{"name":"CC0 1.0"},"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"product":{"maxDrop":1,"ignoreChanges":[]},"offer":{"maxDrop":1,"ignoreChanges":[]}},"guarded":true}', 1, 2, false, 'complete', 'crawl', '{}', NULL, 0, NULL, true, true, 0, '{"discovered":7,"starts":1,"network.bytes":562,"network.fetched":7,"status.200":7,"done":7,"kind.offer":2,"change.added":8,"network.redirects":1,"kind.product":6,"change.removed":0,"change.changed":0,"change.unchanged":0}', '[{"name":"maxFailed","passed":true,"detail":"0 of 7 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 8 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 7 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 8"}]', '2026-12-31 17:37:03.471325+00', '2026-12-31 17:37:03.471325+00', '2026-12-31 17:37:07.77158+00', '2026-12-31 17:37:39.188136+00');
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (3, 'shop', '{"aisle":"a"}', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', '92f5c5d5dae1628a', '0.2.1', '{"name":"shop","scope":{},"politeness":{"rate":1000,"concurrency":2,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"aisle","description":null,"required":true,"default":null}],"license":{"name":"CC0 1.0"},"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"product":{"maxDrop":1,"ignoreChanges":[]},"offer":{"maxDrop":1,"ignoreChanges":[]}},"guarded":true}', 1, 2, false, 'complete', 'crawl', '{}', NULL, 0, NULL, true, true, 0, '{"discovered":7,"starts":1,"network.bytes":299,"network.fetched":3,"status.200":7,"done":7,"kind.offer":1,"change.unchanged":5,"network.notModified":4,"network.redirects":1,"kind.product":6,"change.changed":1,"change.added":1,"change.removed":2}', '[{"name":"maxFailed","passed":true,"detail":"0 of 7 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 7 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 7 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 7"},{"name":"product.maxDrop","passed":true,"detail":"found 6, and the last release had 6; at most 100% may be lost"},{"name":"offer.maxDrop","passed":true,"detail":"found 1, and the last release had 2; at most 100% may be lost"}]', '2026-12-31 17:37:13.362253+00', '2026-12-31 17:37:13.362253+00', '2026-12-31 17:37:14.707738+00', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (2, 'shop', '{"aisle":"b"}', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', '92f5c5d5dae1628a', '0.2.1', '{"name":"shop","scope":{},"politeness":{"rate":1000,"concurrency":2,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"aisle","description":null,"required":true,"default":null}],"license":{"name":"CC0 1.0"},"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"product":{"maxDrop":1,"ignoreChanges":[]},"offer":{"maxDrop":1,"ignoreChanges":[]}},"guarded":true}', 1, 2, false, 'complete', 'crawl', '{}', NULL, 0, NULL, true, true, 0, '{"discovered":4,"starts":1,"network.bytes":213,"network.fetched":3,"status.200":4,"done":4,"network.notModified":1,"kind.product":3,"change.added":2,"change.unchanged":1,"change.removed":0,"change.changed":0}', '[{"name":"maxFailed","passed":true,"detail":"0 of 4 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 3 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 4 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 3"}]', '2026-12-31 17:37:09.893398+00', '2026-12-31 17:37:09.893398+00', '2026-12-31 17:37:10.837811+00', '2026-12-31 17:37:39.209348+00');
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (4, 'shop', '{"aisle":"a"}', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', '92f5c5d5dae1628a', '0.2.1', '{"name":"shop","scope":{},"politeness":{"rate":1000,"concurrency":2,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"aisle","description":null,"required":true,"default":null}],"license":{"name":"CC0 1.0"},"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"product":{"maxDrop":1,"ignoreChanges":[]},"offer":{"maxDrop":1,"ignoreChanges":[]}},"guarded":true}', 1, 2, false, 'complete', 'crawl', '{}', NULL, 0, NULL, true, true, 0, '{"discovered":8,"starts":1,"network.bytes":275,"network.fetched":2,"status.200":8,"done":8,"kind.offer":2,"change.added":2,"change.unchanged":6,"network.notModified":6,"network.redirects":1,"kind.product":7,"change.changed":1,"change.removed":0}', '[{"name":"maxFailed","passed":true,"detail":"0 of 8 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 9 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 8 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 9"},{"name":"product.maxDrop","passed":true,"detail":"found 7, and the last release had 6; at most 100% may be lost"},{"name":"offer.maxDrop","passed":true,"detail":"found 2, and the last release had 1; at most 100% may be lost"}]', '2026-12-31 17:37:17.472745+00', '2026-12-31 17:37:17.472745+00', '2026-12-31 17:37:18.625884+00', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (5, 'shop', '{"aisle":"a"}', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', '92f5c5d5dae1628a', '0.2.1', '{"name":"shop","scope":{},"politeness":{"rate":1000,"concurrency":2,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"aisle","description":null,"required":true,"default":null}],"license":{"name":"CC0 1.0"},"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"product":{"maxDrop":1,"ignoreChanges":[]},"offer":{"maxDrop":1,"ignoreChanges":[]}},"guarded":true}', 1, 2, false, 'incomplete', 'crawl', '{}', NULL, 0, NULL, true, true, 0, '{"discovered":8,"starts":1,"network.notModified":5,"status.200":7,"done":7,"kind.offer":2,"change.unchanged":6,"network.fetched":3,"network.bytes":126,"network.redirects":1,"kind.product":5,"status.500":1,"failed.status":1,"rejected":1,"change.changed":1,"change.added":0,"change.removed":0}', '[{"name":"maxFailed","passed":false,"detail":"1 of 8 requests failed; at most 0% may"},{"name":"maxRejected","passed":false,"detail":"1 of 8 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 8 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 7"},{"name":"product.maxDrop","passed":true,"detail":"found 5, and the last release had 7; at most 100% may be lost"},{"name":"offer.maxDrop","passed":true,"detail":"found 2, and the last release had 2; at most 100% may be lost"}]', '2026-12-31 17:37:21.061349+00', '2026-12-31 17:37:21.061349+00', '2026-12-31 17:37:22.18243+00', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (6, 'shop', '{"aisle":"b"}', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', '92f5c5d5dae1628a', '0.2.1', '{"name":"shop","scope":{},"politeness":{"rate":1000,"concurrency":2,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"aisle","description":null,"required":true,"default":null}],"license":{"name":"CC0 1.0"},"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"product":{"maxDrop":1,"ignoreChanges":[]},"offer":{"maxDrop":1,"ignoreChanges":[]}},"guarded":true}', 1, 2, false, 'incomplete', 'crawl', '{}', NULL, 0, NULL, true, true, 0, '{"discovered":4,"starts":1,"network.notModified":2,"status.200":3,"done":3,"network.bytes":62,"network.fetched":2,"kind.product":2,"change.changed":1,"change.unchanged":1,"status.500":1,"failed.status":1,"change.added":0,"change.removed":0}', '[{"name":"maxFailed","passed":false,"detail":"1 of 4 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 2 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 4 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 2"},{"name":"product.maxDrop","passed":true,"detail":"found 2, and the last release had 3; at most 100% may be lost"}]', '2026-12-31 17:37:24.890286+00', '2026-12-31 17:37:24.890286+00', '2026-12-31 17:37:25.763691+00', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (7, 'shop', '{"aisle":"b"}', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', '92f5c5d5dae1628a', '0.2.1', '{"name":"shop","scope":{},"politeness":{"rate":1000,"concurrency":2,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"aisle","description":null,"required":true,"default":null}],"license":{"name":"CC0 1.0"},"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"product":{"maxDrop":1,"ignoreChanges":[]},"offer":{"maxDrop":1,"ignoreChanges":[]}},"guarded":true}', 1, 2, false, 'complete', 'crawl', '{}', NULL, 0, NULL, true, true, 0, '{"discovered":4,"starts":1,"network.notModified":4,"status.200":4,"done":4,"kind.product":3,"change.unchanged":3,"change.added":0,"change.removed":0,"change.changed":0}', '[{"name":"maxFailed","passed":true,"detail":"0 of 4 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 3 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 4 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 3"},{"name":"product.maxDrop","passed":true,"detail":"found 3, and the last release had 3; at most 100% may be lost"}]', '2026-12-31 17:37:31.307914+00', '2026-12-31 17:37:31.307914+00', '2026-12-31 17:37:32.07638+00', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (8, 'shop', '{"aisle":"b"}', '154f8e35-e2e4-be8f-1295-dfbaf5c11c09', '92f5c5d5dae1628a', '0.2.1', '{"name":"shop","scope":{},"politeness":{"rate":1000,"concurrency":2,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"aisle","description":null,"required":true,"default":null}],"license":{"name":"CC0 1.0"},"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"product":{"maxDrop":1,"ignoreChanges":[]},"offer":{"maxDrop":1,"ignoreChanges":[]}},"guarded":true}', 1, 2, false, 'complete', 'reparse', '{7}', NULL, 0, NULL, true, true, 0, '{"discovered":4,"starts":1,"network.fromStore":4,"status.200":4,"done":4,"kind.product":3,"change.unchanged":3,"change.added":0,"change.removed":0,"change.changed":0}', '[{"name":"maxFailed","passed":true,"detail":"0 of 4 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 3 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 4 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 3"},{"name":"product.maxDrop","passed":true,"detail":"found 3, and the last release had 3; at most 100% may be lost"}]', '2026-12-31 17:37:34.539772+00', '2026-12-31 17:37:34.539772+00', '2026-12-31 17:37:34.976854+00', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (9, 'news', '{"from":"2026-01-01T00:00:00.000Z","to":"2026-01-02T00:00:00.000Z"}', 'b8fb8bfc-73d7-bd2b-78be-05326af93cef', '05d182087dcefc3f', '0.2.1', '{"name":"news","scope":{},"politeness":{"rate":1000,"concurrency":1,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"from","description":null,"required":true,"default":null},{"name":"to","description":null,"required":true,"default":null}],"license":null,"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"story":{"ignoreChanges":[]}},"guarded":false}', 1, 1, false, 'complete', 'crawl', '{}', NULL, -1, '2026-01-01 00:00:00+00', true, true, 0, '{"discovered":1,"starts":1,"network.bytes":19,"network.fetched":1,"status.200":1,"done":1,"kind.story":1,"change.added":1,"change.removed":0,"change.changed":0,"change.unchanged":0}', '[{"name":"maxFailed","passed":true,"detail":"0 of 1 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 1 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 1 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 1"}]', '2026-12-31 17:37:41.350523+00', '2026-12-31 17:37:41.350523+00', '2026-12-31 17:37:41.648588+00', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (10, 'news', '{"from":"2026-01-02T00:00:00.000Z","to":"2026-01-03T00:00:00.000Z"}', 'e8648c4c-e6d6-c01a-c86c-799a85a46fe1', '05d182087dcefc3f', '0.2.1', '{"name":"news","scope":{},"politeness":{"rate":1000,"concurrency":1,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"from","description":null,"required":true,"default":null},{"name":"to","description":null,"required":true,"default":null}],"license":null,"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"story":{"ignoreChanges":[]}},"guarded":false}', 1, 1, false, 'incomplete', 'crawl', '{}', NULL, -1, '2026-01-02 00:00:00+00', true, true, 0, '{"discovered":1,"starts":1,"network.fetched":1,"status.403":1,"failed.status":1,"change.added":0,"change.removed":0,"change.changed":0,"change.unchanged":0}', '[{"name":"maxFailed","passed":false,"detail":"1 of 1 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 0 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"1 of 1 requests were answered 401 or 403"},{"name":"someRecords","passed":false,"detail":"the source declares records, and found 0"}]', '2026-12-31 17:37:41.904888+00', '2026-12-31 17:37:41.904888+00', '2026-12-31 17:37:42.326886+00', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (11, 'news', '{"from":"2026-01-03T00:00:00.000Z","to":"2026-01-04T00:00:00.000Z"}', 'bef91b06-6a6f-d69c-f277-1b4fbef86533', '05d182087dcefc3f', '0.2.1', '{"name":"news","scope":{},"politeness":{"rate":1000,"concurrency":1,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"from","description":null,"required":true,"default":null},{"name":"to","description":null,"required":true,"default":null}],"license":null,"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"story":{"ignoreChanges":[]}},"guarded":false}', 1, 1, false, 'complete', 'crawl', '{}', NULL, -1, '2026-01-03 00:00:00+00', true, true, 0, '{"discovered":1,"starts":1,"network.bytes":19,"network.fetched":1,"status.200":1,"done":1,"kind.story":1,"change.added":1,"change.removed":0,"change.changed":0,"change.unchanged":0}', '[{"name":"maxFailed","passed":true,"detail":"0 of 1 requests failed; at most 0% may"},{"name":"maxRejected","passed":true,"detail":"0 of 1 records were rejected; at most 0% may"},{"name":"forbidden","passed":true,"detail":"0 of 1 requests were answered 401 or 403"},{"name":"someRecords","passed":true,"detail":"the source declares records, and found 1"}]', '2026-12-31 17:37:42.43513+00', '2026-12-31 17:37:42.43513+00', '2026-12-31 17:37:42.778475+00', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (12, 'shop', '{"aisle":"a"}', 'cd898948-87b0-5896-bddc-d1f2ee5173c8', '92f5c5d5dae1628a', '0.2.1', '{"name":"shop","scope":{},"politeness":{"rate":1000,"concurrency":2,"adaptive":false},"retries":0,"limits":{"maxBytes":33554432,"maxSitemapBytes":52428800,"maxDownloadBytes":2147483648,"timeoutSeconds":300,"downloadSeconds":3600,"handlerSeconds":30,"refusalSeconds":3600,"maxRedirects":10,"maxUrlLength":8192,"maxSegmentRepeats":3,"maxQueryVariants":100000,"maxDataVariants":100},"expect":{"maxFailed":0,"maxRejected":0,"unwantedStatuses":{}},"params":[{"name":"aisle","description":null,"required":true,"default":null}],"license":{"name":"CC0 1.0"},"userAgent":"creel/0.2.1","headers":{},"proxies":[],"secrets":[],"kinds":{"product":{"maxDrop":1,"ignoreChanges":[]},"offer":{"maxDrop":1,"ignoreChanges":[]}},"guarded":true}', 1, 2, false, 'running', 'crawl', '{}', NULL, 0, NULL, true, true, 3, '{"discovered":10,"starts":1,"network.bytes":386,"network.fetched":3,"status.200":3,"done":3,"kind.offer":2,"change.added":1,"change.unchanged":2,"network.redirects":1,"kind.product":2,"change.changed":1,"network.notModified":3}', '[]', '2026-12-31 17:37:46.992784+00', '2026-12-31 17:37:46.992784+00', NULL, NULL);
INSERT INTO public.schedules OVERRIDING SYSTEM VALUE VALUES (1, 'aa931f07-84a8-a7ef-243c-d47a7a32c003', 'shop', '/tmp/creel-test-n8nuVB/sources/shop.ts', '0 3 * * *', 'Europe/Paris', '{"aisle":"b"}', true, 'api', true, '2027-01-01 02:00:00+00', NULL, NULL, 0, NULL, '2026-12-31 17:37:44.88275+00', NULL);
INSERT INTO public.search_index VALUES ('13ea89f6-831c-1c85-5836-69ea66df2ce7', '48be39d3-c825-3cea-6631-dfee67329017', 0, 'shop', 'english', '''1'':2A,7,10 ''10'':6A,8,14 ''best'':5A,13 ''kettl'':1A,9 ''kettle'' ''s'' ''zoë'':3A,11');
INSERT INTO public.search_index VALUES ('357d1b5f-5e53-a684-dec5-93e9a8971489', '78268b74-a7c7-169a-7f85-b0e18d1c71bf', 0, 'shop', 'english', '''autumn'':1');
INSERT INTO public.search_index VALUES ('3c9f374e-056a-576f-3e42-602996a6d126', '9082362a-effc-a23f-f526-0410c9c0f9c5', 0, 'shop', 'english', '''9'':2A,7,10 ''90'':6A,8,14 ''best'':5A,13 ''kettl'':1A,9 ''kettle'' ''s'' ''zoë'':3A,11');
INSERT INTO public.search_index VALUES ('634f486c-35de-99e8-9292-101e1af37346', '0785149d-ea89-728b-8222-137c0d592216', 0, 'shop', 'english', '''8'':2A,7,10 ''80'':6A,8,14 ''best'':5A,13 ''kettl'':1A,9 ''kettle'' ''s'' ''zoë'':3A,11');
INSERT INTO public.search_index VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '7a6a0b7c-37e5-45b4-f48f-5922c73ffc62', 0, 'shop', 'english', '''4'':2A,7,10 ''44'':6A,8,14 ''best'':5A,13 ''kettl'':1A,9 ''kettle'' ''s'' ''zoë'':3A,11');
INSERT INTO public.search_index VALUES ('6b1b4030-b6bb-53e9-a18d-34f52cba0d56', '21688ff9-8e65-ae50-2b50-f9e8b6aaef1e', 0, 'shop', 'english', '''7'':2A,7,10 ''70'':6A,8,14 ''best'':5A,13 ''kettl'':1A,9 ''kettle'' ''s'' ''zoë'':3A,11');
INSERT INTO public.search_index VALUES ('78685cb0-bbbe-3c4b-47ef-e0164eabdc68', '6e3a0e56-e203-8260-605a-4ff669a16161', 0, 'shop', 'english', '''spring'':1');
INSERT INTO public.search_index VALUES ('a0a170a1-c8bb-94e5-c324-575e8d5b3193', '6580e128-d77f-6fe9-d717-978eff6a00d4', 0, 'shop', 'english', '''3'':2A,7,10 ''30'':6A,8,14 ''best'':5A,13 ''kettl'':1A,9 ''kettle'' ''s'' ''zoë'':3A,11');
INSERT INTO public.search_index VALUES ('d12fe2d0-5b07-c6f4-2cb3-55643db8f8a5', '945b862e-5d87-3a6a-106c-0b13b9124341', 0, 'shop', 'english', '''5'':2A,7,10 ''50'':6A,8,14 ''best'':5A,13 ''kettl'':1A,9 ''kettle'' ''s'' ''zoë'':3A,11');
INSERT INTO public.search_index VALUES ('d4ae0be3-0c36-c909-020e-3d61084e2410', 'b5d51dda-34ee-0c19-92dd-c4de1aaa71b5', 0, 'shop', 'english', '''2'':2A,7,10 ''20'':6A,8,14 ''best'':5A,13 ''kettl'':1A,9 ''kettle'' ''s'' ''zoë'':3A,11');
INSERT INTO public.search_index VALUES ('da3bb823-8b36-3c0c-42bd-f7b42e1aea4e', 'b4a3e03e-431e-e5a3-7725-79a069c99521', 0, 'shop', 'english', '''6'':2A,7,10 ''60'':6A,8,14 ''best'':5A,13 ''kettl'':1A,9 ''kettle'' ''s'' ''zoë'':3A,11');
INSERT INTO public.search_marks VALUES ('shop', 7, '{english}');
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173705795-82b2954394fa77dd.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173707313-851f94a28d6eefb4.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173707383-ae8a4fd23f013eca.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173707522-a95cec9960875232.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173710125-86e3b2b6e10fafde.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173710442-948def48893965c6.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173710545-83f4c17638037776.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173713597-a35ecff141958adc.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173713993-b3c8c1784ccf81bd.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173714113-a10c4d2754eb2a4d.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173717641-a0296d43efff39ca.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173717992-842ec9750499527f.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173721574-8d949d8d2ea940c2.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173725322-afbf9d18eec5a9d5.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173725397-961a00d7134bf1c0.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173741527-944e19e3f76b7234.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173742032-8185121df05207d7.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173742560-960ff562f5f1af35.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173747176-a46999f7e847804b.warc.gz', NULL);
INSERT INTO public.segments VALUES ('2026-12-31/17/20261231173747883-b693576ee5c53dea.warc.gz', NULL);
INSERT INTO public.sightings VALUES ('78685cb0-bbbe-3c4b-47ef-e0164eabdc68', '6e3a0e56-e203-8260-605a-4ff669a16161', 'shop', 'offer', 'spring', 3, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:13.588+00', '\x8d2b3075ecf5c30a12d8e388c549e7e86557591a86536af2d34ae4306839003a', '8ed0db20-8157-91e5-e110-606adab838f6', false, NULL);
INSERT INTO public.sightings VALUES ('13ea89f6-831c-1c85-5836-69ea66df2ce7', '48be39d3-c825-3cea-6631-dfee67329017', 'shop', 'product', '1', 3, 'http://127.0.59.1:4759/p/1', 200, 'http', '2026-12-31 17:37:13.901+00', '\x0d0a879fc24420d44350ac55432df7ecf8f28dd89376a424d2b47f55a44c0f7d', '1c0d5081-4bea-8305-d560-45645dbb0140', false, NULL);
INSERT INTO public.sightings VALUES ('d4ae0be3-0c36-c909-020e-3d61084e2410', 'cdb9c9f2-31d5-2bb3-c01e-2b355e3396ad', 'shop', 'product', '2', 3, 'http://127.0.59.1:4759/p/2', 200, 'http', '2026-12-31 17:37:13.955+00', '\x906b4668c01d3dfe5c2c617313d24a4d3e1b63e6f7de68353caf46761df51a3f', '78274b23-b716-2f31-6aa0-906857cfe6bf', false, NULL);
INSERT INTO public.sightings VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '36f65bef-fecf-2c52-243f-fe4944ca80c1', 'shop', 'product', '4', 3, 'http://127.0.59.1:4759/p/4', 200, 'http', '2026-12-31 17:37:13.901+00', '\xe6b7104d298406d45310e5eff3c04ab7d9b81481986befb188773e35d84716e9', '5e38b39c-e5a1-c04e-9879-28b077ec46ef', false, NULL);
INSERT INTO public.sightings VALUES ('da3bb823-8b36-3c0c-42bd-f7b42e1aea4e', 'b4a3e03e-431e-e5a3-7725-79a069c99521', 'shop', 'product', '6', 3, 'http://127.0.59.1:4759/p/6', 200, 'http', '2026-12-31 17:37:14.053+00', '\x3ba419dd748b81f75eedc1ac3dd592fde96c6432f8ad92ac265be97b7881d327', 'db180f1d-e21d-b75b-01dc-552c43dcd0ac', false, NULL);
INSERT INTO public.sightings VALUES ('3c9f374e-056a-576f-3e42-602996a6d126', '9082362a-effc-a23f-f526-0410c9c0f9c5', 'shop', 'product', '9', 3, 'http://127.0.59.1:4759/p/9', 200, 'http', '2026-12-31 17:37:14.078+00', '\x40e53edbd101887730da72969066cc9c0db4fd22ae0e3bbbf00ca13933569bc3', 'a139deb0-8f5d-f142-b10c-0e0bff1acdaa', false, NULL);
INSERT INTO public.sightings VALUES ('d12fe2d0-5b07-c6f4-2cb3-55643db8f8a5', '945b862e-5d87-3a6a-106c-0b13b9124341', 'shop', 'product', '5', 3, 'http://127.0.59.1:4759/p/5', 200, 'http', '2026-12-31 17:37:14.16+00', '\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', '1cede935-4e4c-88a0-ff24-72ea3b5e9b8b', false, NULL);
INSERT INTO public.sightings VALUES ('78685cb0-bbbe-3c4b-47ef-e0164eabdc68', '6e3a0e56-e203-8260-605a-4ff669a16161', 'shop', 'offer', 'spring', 4, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:17.631+00', '\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', '8ed0db20-8157-91e5-e110-606adab838f6', false, NULL);
INSERT INTO public.sightings VALUES ('357d1b5f-5e53-a684-dec5-93e9a8971489', '78268b74-a7c7-169a-7f85-b0e18d1c71bf', 'shop', 'offer', 'autumn', 4, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:17.631+00', '\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', '8ed0db20-8157-91e5-e110-606adab838f6', false, NULL);
INSERT INTO public.sightings VALUES ('13ea89f6-831c-1c85-5836-69ea66df2ce7', '48be39d3-c825-3cea-6631-dfee67329017', 'shop', 'product', '1', 4, 'http://127.0.59.1:4759/p/1', 200, 'http', '2026-12-31 17:37:17.941+00', '\x0d0a879fc24420d44350ac55432df7ecf8f28dd89376a424d2b47f55a44c0f7d', '1c0d5081-4bea-8305-d560-45645dbb0140', false, NULL);
INSERT INTO public.sightings VALUES ('d4ae0be3-0c36-c909-020e-3d61084e2410', 'b5d51dda-34ee-0c19-92dd-c4de1aaa71b5', 'shop', 'product', '2', 4, 'http://127.0.59.1:4759/p/2', 200, 'http', '2026-12-31 17:37:17.969+00', '\x8d6b00d3c4c2325ac48b4ca2b7aea4c74675ef6561b1e8ea7d933a77d974e84f', '78274b23-b716-2f31-6aa0-906857cfe6bf', false, NULL);
INSERT INTO public.sightings VALUES ('a0a170a1-c8bb-94e5-c324-575e8d5b3193', '6580e128-d77f-6fe9-d717-978eff6a00d4', 'shop', 'product', '3', 4, 'http://127.0.59.1:4759/p/3', 200, 'http', '2026-12-31 17:37:17.951+00', '\x7a52ca972e52569b3e8aaabca4e33de8fe9abcf03af09ef4e0dd88b575dc6375', '0a5ec6cb-bfd6-e0c5-c52d-6f5a5ca9bf50', false, NULL);
INSERT INTO public.sightings VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '36f65bef-fecf-2c52-243f-fe4944ca80c1', 'shop', 'product', '4', 4, 'http://127.0.59.1:4759/p/4', 200, 'http', '2026-12-31 17:37:17.975+00', '\xe6b7104d298406d45310e5eff3c04ab7d9b81481986befb188773e35d84716e9', '5e38b39c-e5a1-c04e-9879-28b077ec46ef', false, NULL);
INSERT INTO public.sightings VALUES ('da3bb823-8b36-3c0c-42bd-f7b42e1aea4e', 'b4a3e03e-431e-e5a3-7725-79a069c99521', 'shop', 'product', '6', 4, 'http://127.0.59.1:4759/p/6', 200, 'http', '2026-12-31 17:37:18.083+00', '\x3ba419dd748b81f75eedc1ac3dd592fde96c6432f8ad92ac265be97b7881d327', 'db180f1d-e21d-b75b-01dc-552c43dcd0ac', false, NULL);
INSERT INTO public.sightings VALUES ('3c9f374e-056a-576f-3e42-602996a6d126', '9082362a-effc-a23f-f526-0410c9c0f9c5', 'shop', 'product', '9', 4, 'http://127.0.59.1:4759/p/9', 200, 'http', '2026-12-31 17:37:18.149+00', '\x40e53edbd101887730da72969066cc9c0db4fd22ae0e3bbbf00ca13933569bc3', 'a139deb0-8f5d-f142-b10c-0e0bff1acdaa', false, NULL);
INSERT INTO public.sightings VALUES ('d12fe2d0-5b07-c6f4-2cb3-55643db8f8a5', '945b862e-5d87-3a6a-106c-0b13b9124341', 'shop', 'product', '5', 4, 'http://127.0.59.1:4759/p/5', 200, 'http', '2026-12-31 17:37:18.321+00', '\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', '1cede935-4e4c-88a0-ff24-72ea3b5e9b8b', false, NULL);
INSERT INTO public.sightings VALUES ('78685cb0-bbbe-3c4b-47ef-e0164eabdc68', '6e3a0e56-e203-8260-605a-4ff669a16161', 'shop', 'offer', 'spring', 5, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:21.324+00', '\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', '8ed0db20-8157-91e5-e110-606adab838f6', false, NULL);
INSERT INTO public.sightings VALUES ('357d1b5f-5e53-a684-dec5-93e9a8971489', '78268b74-a7c7-169a-7f85-b0e18d1c71bf', 'shop', 'offer', 'autumn', 5, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:21.324+00', '\xed65aa9604461991dd453a85961881e552aad97d2f4f16e6b7b40b3dcb1d7a2d', '8ed0db20-8157-91e5-e110-606adab838f6', false, NULL);
INSERT INTO public.sightings VALUES ('3c9f374e-056a-576f-3e42-602996a6d126', '9082362a-effc-a23f-f526-0410c9c0f9c5', 'shop', 'product', '9', 5, 'http://127.0.59.1:4759/p/9', 200, 'http', '2026-12-31 17:37:21.636+00', '\x40e53edbd101887730da72969066cc9c0db4fd22ae0e3bbbf00ca13933569bc3', 'a139deb0-8f5d-f142-b10c-0e0bff1acdaa', false, NULL);
INSERT INTO public.sightings VALUES ('d12fe2d0-5b07-c6f4-2cb3-55643db8f8a5', '945b862e-5d87-3a6a-106c-0b13b9124341', 'shop', 'product', '5', 5, 'http://127.0.59.1:4759/p/5', 200, 'http', '2026-12-31 17:37:21.787+00', '\x8e1011ee42010d0043dc54c37ab87eaa95a06fe38963afe8153f7198d934d189', '1cede935-4e4c-88a0-ff24-72ea3b5e9b8b', false, NULL);
INSERT INTO public.sightings VALUES ('a0a170a1-c8bb-94e5-c324-575e8d5b3193', '6580e128-d77f-6fe9-d717-978eff6a00d4', 'shop', 'product', '3', 5, 'http://127.0.59.1:4759/p/3', 200, 'http', '2026-12-31 17:37:21.507+00', '\x7a52ca972e52569b3e8aaabca4e33de8fe9abcf03af09ef4e0dd88b575dc6375', '0a5ec6cb-bfd6-e0c5-c52d-6f5a5ca9bf50', false, NULL);
INSERT INTO public.sightings VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '36f65bef-fecf-2c52-243f-fe4944ca80c1', 'shop', 'product', '4', 5, 'http://127.0.59.1:4759/p/4', 200, 'http', '2026-12-31 17:37:21.526+00', '\xe6b7104d298406d45310e5eff3c04ab7d9b81481986befb188773e35d84716e9', '5e38b39c-e5a1-c04e-9879-28b077ec46ef', false, NULL);
INSERT INTO public.sightings VALUES ('da3bb823-8b36-3c0c-42bd-f7b42e1aea4e', '4e08a198-90ba-40a3-534f-3967a618d7a6', 'shop', 'product', '6', 5, 'http://127.0.59.1:4759/p/6', 200, 'http', '2026-12-31 17:37:21.565+00', '\x1e5b2dd99804f56724a267300a85a23edcbf9e0c36fe9df1ea724b2ad1d68f3a', 'db180f1d-e21d-b75b-01dc-552c43dcd0ac', false, NULL);
INSERT INTO public.sightings VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '7a6a0b7c-37e5-45b4-f48f-5922c73ffc62', 'shop', 'product', '4', 6, 'http://127.0.59.1:4759/p/4', 200, 'http', '2026-12-31 17:37:25.285+00', '\xce8a3ffb84042991bd95dff1986beacc6f101916f805b99359e56b5b8fe569f1', '5e38b39c-e5a1-c04e-9879-28b077ec46ef', false, NULL);
INSERT INTO public.sightings VALUES ('634f486c-35de-99e8-9292-101e1af37346', '0785149d-ea89-728b-8222-137c0d592216', 'shop', 'product', '8', 6, 'http://127.0.59.1:4759/p/8', 200, 'http', '2026-12-31 17:37:25.315+00', '\xf9f8fc2ea56958c8e49df1e841d6e5378cca70b66cd4b36434fa278cabf50632', '3bb07753-f2fc-79d3-4412-9af31816415a', false, NULL);
INSERT INTO public.sightings VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '7a6a0b7c-37e5-45b4-f48f-5922c73ffc62', 'shop', 'product', '4', 7, 'http://127.0.59.1:4759/p/4', 200, 'http', '2026-12-31 17:37:31.71+00', '\xce8a3ffb84042991bd95dff1986beacc6f101916f805b99359e56b5b8fe569f1', '5e38b39c-e5a1-c04e-9879-28b077ec46ef', false, NULL);
INSERT INTO public.sightings VALUES ('634f486c-35de-99e8-9292-101e1af37346', '0785149d-ea89-728b-8222-137c0d592216', 'shop', 'product', '8', 7, 'http://127.0.59.1:4759/p/8', 200, 'http', '2026-12-31 17:37:31.71+00', '\xf9f8fc2ea56958c8e49df1e841d6e5378cca70b66cd4b36434fa278cabf50632', '3bb07753-f2fc-79d3-4412-9af31816415a', false, NULL);
INSERT INTO public.sightings VALUES ('6b1b4030-b6bb-53e9-a18d-34f52cba0d56', '21688ff9-8e65-ae50-2b50-f9e8b6aaef1e', 'shop', 'product', '7', 7, 'http://127.0.59.1:4759/p/7', 200, 'http', '2026-12-31 17:37:31.747+00', '\x71251ac02e6454a0357aaa47b541b51348f3f1f19f374829ebbbc904cf141579', '26be4520-d7ed-df69-a040-bbf1a12e572a', false, NULL);
INSERT INTO public.sightings VALUES ('637e067e-2656-cec9-ee63-421b32c7442f', '7a6a0b7c-37e5-45b4-f48f-5922c73ffc62', 'shop', 'product', '4', 8, 'http://127.0.59.1:4759/p/4', 200, 'http', '2026-12-31 17:37:31.71+00', '\xce8a3ffb84042991bd95dff1986beacc6f101916f805b99359e56b5b8fe569f1', '5e38b39c-e5a1-c04e-9879-28b077ec46ef', false, NULL);
INSERT INTO public.sightings VALUES ('6b1b4030-b6bb-53e9-a18d-34f52cba0d56', '21688ff9-8e65-ae50-2b50-f9e8b6aaef1e', 'shop', 'product', '7', 8, 'http://127.0.59.1:4759/p/7', 200, 'http', '2026-12-31 17:37:31.747+00', '\x71251ac02e6454a0357aaa47b541b51348f3f1f19f374829ebbbc904cf141579', '26be4520-d7ed-df69-a040-bbf1a12e572a', false, NULL);
INSERT INTO public.sightings VALUES ('634f486c-35de-99e8-9292-101e1af37346', '0785149d-ea89-728b-8222-137c0d592216', 'shop', 'product', '8', 8, 'http://127.0.59.1:4759/p/8', 200, 'http', '2026-12-31 17:37:31.71+00', '\xf9f8fc2ea56958c8e49df1e841d6e5378cca70b66cd4b36434fa278cabf50632', '3bb07753-f2fc-79d3-4412-9af31816415a', false, NULL);
INSERT INTO public.sightings VALUES ('54e53359-3ae3-7d14-9ba2-df6ca15b83fd', 'da2abcf2-9f8f-39c3-0501-75708150933f', 'news', 'story', '2026-01-01', 9, 'http://127.0.59.1:4759/news/2026-01-01', 200, 'http', '2026-12-31 17:37:41.522+00', '\xdf0be784a8103b1ccbc2cbb24e872fdf6283d35a6683e3de970983260c59c60e', 'd98e0c0d-9c42-f66a-7a26-b37be5817531', false, NULL);
INSERT INTO public.sightings VALUES ('ca771451-0063-2067-d934-20afdbe4607a', 'a31e3926-4957-e894-9ec0-bb8eae883735', 'news', 'story', '2026-01-03', 11, 'http://127.0.59.1:4759/news/2026-01-03', 200, 'http', '2026-12-31 17:37:42.553+00', '\x57301d0370ace30dd63da86acf03fcf37f8e13d4f5eaa2640630e1dfa0460885', '9bb58336-575f-961d-2c90-4e19129aa5dd', false, NULL);
INSERT INTO public.sightings VALUES ('78685cb0-bbbe-3c4b-47ef-e0164eabdc68', '6e3a0e56-e203-8260-605a-4ff669a16161', 'shop', 'offer', 'spring', 12, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:47.169+00', '\x02ffb3973dec71efa9f1b560d2edc6a83a6ef151338e0a45ecf7060be6ec3fed', '8ed0db20-8157-91e5-e110-606adab838f6', false, NULL);
INSERT INTO public.sightings VALUES ('341a6b95-2a1d-f059-b35c-36f0620e7e79', 'dc6d822c-ccc3-f5ec-fd81-fb721e34f1a0', 'shop', 'offer', 'winter', 12, 'http://127.0.59.1:4759/aisle/a', 200, 'http', '2026-12-31 17:37:47.169+00', '\x02ffb3973dec71efa9f1b560d2edc6a83a6ef151338e0a45ecf7060be6ec3fed', '8ed0db20-8157-91e5-e110-606adab838f6', false, NULL);
INSERT INTO public.sightings VALUES ('13ea89f6-831c-1c85-5836-69ea66df2ce7', 'c76a1c97-3457-a7eb-bbba-c7a46a1ce2ed', 'shop', 'product', '1', 12, 'http://127.0.59.1:4759/p/1', 200, 'http', '2026-12-31 17:37:47.377+00', '\x122503f854fa19d760d77c87cce4dd46f758cc0c1374b5a0c429adaed2035869', '1c0d5081-4bea-8305-d560-45645dbb0140', false, NULL);
INSERT INTO public.sightings VALUES ('d4ae0be3-0c36-c909-020e-3d61084e2410', 'b5d51dda-34ee-0c19-92dd-c4de1aaa71b5', 'shop', 'product', '2', 12, 'http://127.0.59.1:4759/p/2', 200, 'http', '2026-12-31 17:37:47.398+00', '\x8d6b00d3c4c2325ac48b4ca2b7aea4c74675ef6561b1e8ea7d933a77d974e84f', '78274b23-b716-2f31-6aa0-906857cfe6bf', false, NULL);
INSERT INTO public.sites VALUES (12, 'http://127.0.59.1:4759', '127.0.59.1', false, true, 0, NULL);
INSERT INTO public.sources VALUES ('news', '/tmp/creel-test-n8nuVB/sources/news.ts');
INSERT INTO public.sources VALUES ('shop', '/tmp/creel-test-n8nuVB/sources/shop.ts');
SELECT pg_catalog.setval('public.backfills_id_seq', 1, true);
SELECT pg_catalog.setval('public.releases_id_seq', 9, true);
SELECT pg_catalog.setval('public.requests_id_seq', 72, true);
SELECT pg_catalog.setval('public.runs_id_seq', 12, true);
SELECT pg_catalog.setval('public.schedules_id_seq', 1, true);
ALTER TABLE ONLY public.anchors
    ADD CONSTRAINT anchors_pkey PRIMARY KEY (run, host, origin);
ALTER TABLE ONLY public.backfill_windows
    ADD CONSTRAINT backfill_windows_pkey PRIMARY KEY (backfill, "position");
ALTER TABLE ONLY public.backfills
    ADD CONSTRAINT backfills_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bodies
    ADD CONSTRAINT bodies_pkey PRIMARY KEY (sha256);
ALTER TABLE ONLY public.browser_needs
    ADD CONSTRAINT browser_needs_pkey PRIMARY KEY (source, origin);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (release, record);
ALTER TABLE ONLY public.cookies
    ADD CONSTRAINT cookies_pkey PRIMARY KEY (run, domain, key);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.domains
    ADD CONSTRAINT domains_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.record_versions
    ADD CONSTRAINT record_versions_pkey PRIMARY KEY (record, version);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (record);
ALTER TABLE ONLY public.rejections
    ADD CONSTRAINT rejections_pkey PRIMARY KEY (run, request, "position");
ALTER TABLE ONLY public.released
    ADD CONSTRAINT released_pkey PRIMARY KEY (record);
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_run_key_key UNIQUE (run, key);
ALTER TABLE ONLY public.responses
    ADD CONSTRAINT responses_pkey PRIMARY KEY (key, run);
ALTER TABLE ONLY public.robots
    ADD CONSTRAINT robots_pkey PRIMARY KEY (origin);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_key_key UNIQUE (key);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.search_index
    ADD CONSTRAINT search_index_pkey PRIMARY KEY (record, version, part);
ALTER TABLE ONLY public.search_marks
    ADD CONSTRAINT search_marks_pkey PRIMARY KEY (source);
ALTER TABLE ONLY public.segments
    ADD CONSTRAINT segments_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (run, record);
ALTER TABLE ONLY public.sites
    ADD CONSTRAINT sites_pkey PRIMARY KEY (run, origin);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.variants
    ADD CONSTRAINT variants_pkey PRIMARY KEY (run, key);
CREATE INDEX backfill_windows_by_run ON public.backfill_windows USING btree (run);
CREATE INDEX backfill_windows_due ON public.backfill_windows USING btree (backfill, "position") WHERE due;
CREATE INDEX idempotency_keys_by_age ON public.idempotency_keys USING btree (used_at);
CREATE INDEX records_by_source ON public.records USING btree (source, kind, "left"(id, 200) COLLATE "C", record);
CREATE INDEX released_by_source ON public.released USING btree (source, kind, "left"(id, 200) COLLATE "C", record);
CREATE INDEX releases_by_run ON public.releases USING btree (run);
CREATE INDEX releases_by_source ON public.releases USING btree (source, id);
CREATE INDEX requests_due ON public.requests USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX requests_failed ON public.requests USING btree (run, id) WHERE (state = 'failed'::text);
CREATE INDEX requests_fetched ON public.requests USING btree (run, fetched_at, id) WHERE (state = 'fetched'::text);
CREATE UNIQUE INDEX requests_fetching ON public.requests USING btree (run, response_key) WHERE (state = 'fetching'::text);
CREATE INDEX requests_for_browser ON public.requests USING btree (run) WHERE ((state = 'queued'::text) AND browser);
CREATE INDEX requests_landed ON public.requests USING btree (run, landed_key) WHERE (landed_key IS NOT NULL);
CREATE INDEX requests_queued ON public.requests USING btree (run, origin, browser, priority DESC, id) WHERE (state = 'queued'::text);
CREATE INDEX runs_by_source ON public.runs USING btree (source, id);
CREATE UNIQUE INDEX runs_open ON public.runs USING btree (source, params_key) WHERE ((state = ANY (ARRAY['running'::text, 'paused'::text])) AND (mode <> 'preview'::text));
CREATE INDEX search_index_by_source ON public.search_index USING btree (source);
CREATE INDEX search_index_by_word ON public.search_index USING gin (words);
CREATE INDEX sites_by_domain ON public.sites USING btree (domain);
