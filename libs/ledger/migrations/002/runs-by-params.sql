-- Each window of a backfill looks for earlier runs of its params, among all the runs of the windows before it.
create index runs_by_params on runs (source, params_key, id);
