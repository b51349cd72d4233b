-- The position of the last of its changes that retention has dropped. A listener before that would have a gap.
alter table subscriptions add pruned_release integer not null default 0, add pruned_changes bigint not null default 0;
