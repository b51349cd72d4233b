-- How to find the source's file again where its absolute path differs: a Place.
alter table sources add place jsonb not null default '{}';
update sources set place = jsonb_build_object('listedAs', substring(file from '[^/\\]*$'));
