-- When an operator chose to leave the run unreleased. A retry that ends after it needs a new decision.
alter table runs add column dismissed_at timestamptz;

create index runs_unfinished on runs (id) where state in ('incomplete', 'cancelled');
