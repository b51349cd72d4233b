-- Of a body that is stored compressed, as it came: its content coding, and the hash by which `revisit` records name it.
alter table bodies add coding text, add coded_sha256 bytea;
