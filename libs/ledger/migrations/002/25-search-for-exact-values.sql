-- Words are now split in another way. The next search of a source indexes it again.
truncate search_index, search_marks;
-- Of a record's first part: the digests of its id, and of the values and codes that a query may name whole.
alter table search_index add exact text[];
create index search_index_by_exact on search_index using gin (exact);
