-- Projections. Migrating rebuilds them all from the log, which fills these.

-- The state of each bot, workspace, schedule and the like.
CREATE TABLE records (
    kind text NOT NULL,
    id text NOT NULL,
    workspace text NOT NULL,
    name text NOT NULL,
    folded_name text NOT NULL,
    unique_as text,
    deleted boolean NOT NULL,
    uses text[] NOT NULL,
    due_at timestamptz,
    state jsonb NOT NULL,
    PRIMARY KEY (kind, id)
);
CREATE UNIQUE INDEX records_are_unique ON records (kind, unique_as) WHERE NOT deleted;
CREATE INDEX records_by_name ON records (kind, folded_name) WHERE NOT deleted;
CREATE INDEX records_by_workspace ON records (workspace, kind) WHERE NOT deleted;
CREATE INDEX records_by_use ON records USING gin (uses) WHERE NOT deleted;
CREATE INDEX records_due ON records (kind, due_at) WHERE due_at IS NOT NULL AND NOT deleted;

ALTER TABLE tasks
    ADD workspace text NOT NULL DEFAULT 'default',
    ADD bot text NOT NULL DEFAULT 'default',
    ADD session text,
    ADD asked_by text NOT NULL DEFAULT 'owner',
    ADD remembering_since timestamptz;  -- Null unless its session's next task should wait a moment.
CREATE INDEX tasks_by_workspace ON tasks (workspace, created_at, id) WHERE NOT deleted;
CREATE INDEX tasks_by_bot ON tasks (bot, created_at, id) WHERE NOT deleted AND bot <> 'default';
CREATE INDEX tasks_by_person ON tasks (asked_by, created_at, id) WHERE NOT deleted;
CREATE INDEX tasks_by_session ON tasks (session, created_at, id) WHERE NOT deleted AND session IS NOT NULL;
CREATE INDEX tasks_remembering ON tasks (session) WHERE remembering_since IS NOT NULL;

ALTER TABLE computers ADD workspace text NOT NULL DEFAULT 'default';

ALTER TABLE spending
    ADD workspace text NOT NULL DEFAULT 'default',
    DROP CONSTRAINT spending_pkey,
    ADD PRIMARY KEY (day, workspace, shard, role, model);

-- Tasks aside: whether a change has been made already, and who changed what.
CREATE INDEX events_by_cause ON events (stream_id, cause) WHERE stream_kind <> 'task';
CREATE INDEX events_of_setup ON events (at, stream_kind, stream_id, version) WHERE stream_kind <> 'task';
