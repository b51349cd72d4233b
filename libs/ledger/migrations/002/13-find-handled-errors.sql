-- A request that is done and has a cause gave its handler an error, through onError or statuses.
create index ended_requests_handled on ended_requests (run) where state = 'done' and cause is not null;
