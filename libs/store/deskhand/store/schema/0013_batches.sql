-- Projections. Migrating rebuilds them all from the log, which fills these.

ALTER TABLE tasks
    ADD routine text,
    ADD batch text,
    ADD keys jsonb;  -- Of a single run: {routine: {parameter: trimmed value}}.
CREATE INDEX tasks_by_routine ON tasks (routine, created_at, id) WHERE NOT deleted AND routine IS NOT NULL;
CREATE INDEX tasks_by_batch ON tasks (batch, created_at, id) WHERE NOT deleted AND batch IS NOT NULL;
CREATE INDEX tasks_outside_batches ON tasks (created_at, id) WHERE NOT deleted AND batch IS NULL;
CREATE INDEX tasks_by_key ON tasks USING gin (keys jsonb_path_ops) WITH (fastupdate = off)
WHERE keys IS NOT NULL;

CREATE TABLE batch_rows (
    batch text NOT NULL,
    number integer NOT NULL,
    given jsonb NOT NULL,
    keys jsonb NOT NULL,
    state text NOT NULL DEFAULT 'waiting',
    reason text,
    attempt integer NOT NULL DEFAULT 0,
    task text,
    played jsonb NOT NULL DEFAULT '{}',
    entry text,  -- What the application may have of it. Null while nothing has been sent.
    entry_at timestamptz,
    absent_at timestamptz,  -- When a person last found that it was not entered.
    PRIMARY KEY (batch, number)
);
CREATE INDEX batch_rows_by_state ON batch_rows (batch, state, number);
CREATE INDEX batch_rows_by_key ON batch_rows USING gin (keys jsonb_path_ops) WITH (fastupdate = off)
WHERE entry IS NOT NULL OR absent_at IS NOT NULL OR state = 'running';
