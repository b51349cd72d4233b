-- Set on a request that no link led to: it checks what the last release had. direct or again.
alter table requests add probe text;
