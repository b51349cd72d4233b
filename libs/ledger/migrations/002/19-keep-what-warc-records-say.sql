-- The WARC record that holds a body, for revisit records to refer to. For an older body it is read from the store on demand.
alter table bodies add record_id uuid, add record_url text, add record_date timestamptz;

-- The method, and those headers of the request that can hold no secret. Null for an older response.
alter table responses add request json;
