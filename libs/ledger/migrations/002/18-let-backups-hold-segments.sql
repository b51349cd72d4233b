-- While a backup is under way, no segment is deleted. A hold lapses unless its coordinator renews it.
create table backup_holds (
  id uuid primary key,
  until timestamptz not null
);
