alter table runs
  -- The pages that lately timed out or killed a parser.
  add column stoppages json not null default '{}',
  -- Set while Creel itself has paused the run.
  add column pause_reason text,
  -- When a parser last found that it lacks the run's code.
  add column code_missed_at timestamptz;
