-- What a store knows its ledger by. The one row is made at first use, since embedded ledgers all come from one template.
create table ledger_identity (
  one_row boolean primary key default true check (one_row),
  id uuid not null
);
