-- What its pages say together of their use, as JSON. Null where they agree, so that the cited page speaks for all.
alter table merged_versions add usage text;
