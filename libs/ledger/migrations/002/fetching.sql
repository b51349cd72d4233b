-- Busy fetchers read these four times a second.
create index runs_running on runs (id) where state = 'running';
create index domains_held on domains (held_until) where held_until is not null;
create index domains_blocked on domains (name) where blocked is not null;
