-- The names, never the values, of the secrets that a source's requests have sent. Any later page may echo them.
create table sent_secrets (
  source text not null,
  name text not null,
  primary key (source, name)
);
