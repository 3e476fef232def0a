-- The log: the only truth.

CREATE TABLE events (
    stream_kind text NOT NULL,
    stream_id text NOT NULL,
    version integer NOT NULL CHECK (version >= 1),
    type text NOT NULL,
    schema_version integer NOT NULL,
    at timestamptz NOT NULL,
    workspace text NOT NULL,
    actor text NOT NULL,
    cause text NOT NULL,
    data jsonb NOT NULL,
    PRIMARY KEY (stream_kind, stream_id, version)
);

-- The key refuses an append that expected too old a version; this refuses one that expected too new.
CREATE FUNCTION refuse_gap() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM events
    WHERE (stream_kind, stream_id, version) = (NEW.stream_kind, NEW.stream_id, NEW.version - 1);
    IF NOT FOUND THEN
        RAISE 'version % of % would leave a gap', NEW.version, NEW.stream_id USING ERRCODE = 'check_violation';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER events_have_no_gaps BEFORE INSERT ON events
FOR EACH ROW WHEN (NEW.version > 1) EXECUTE FUNCTION refuse_gap();

-- Grants already stop a separate service role. This also holds where one role does everything.
CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'the log is append-only' USING ERRCODE = 'insufficient_privilege';
END $$;

CREATE TRIGGER events_are_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

-- Blobs: shared by hash, in chunks so that a large one is never in memory whole.

CREATE TABLE blobs (
    sha256 text PRIMARY KEY,
    size bigint NOT NULL,
    put_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX blobs_by_age ON blobs (put_at);

CREATE TABLE blob_chunks (
    sha256 text NOT NULL REFERENCES blobs ON DELETE CASCADE,
    number integer NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (sha256, number)
);
ALTER TABLE blob_chunks ALTER bytes SET STORAGE EXTERNAL;

-- Projections: written with each append, and rebuilt from the log at will.

CREATE TABLE tasks (
    id text PRIMARY KEY,
    version integer NOT NULL,
    status text NOT NULL,
    created_at timestamptz NOT NULL,
    deleted boolean NOT NULL,
    has_slot boolean NOT NULL,
    machine text,
    computer text,
    epoch bigint,
    on_screen boolean NOT NULL,  -- Its computer is an attached screen, which takes no sandbox.
    wants_computer text,  -- Null once it has ended.
    labels jsonb NOT NULL,
    queue_rank timestamptz,  -- Null unless it waits to be admitted.
    not_before timestamptz,
    lacks_computer boolean NOT NULL,
    view jsonb NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX tasks_by_age ON tasks (created_at, id) WHERE NOT deleted;
CREATE INDEX tasks_by_status ON tasks (status, created_at, id) WHERE NOT deleted;
CREATE INDEX tasks_with_slot ON tasks (id) WHERE has_slot;
CREATE INDEX tasks_by_machine ON tasks (machine) WHERE machine IS NOT NULL;
CREATE INDEX tasks_by_computer ON tasks (computer) WHERE computer IS NOT NULL;
CREATE INDEX tasks_by_wish ON tasks (wants_computer, queue_rank) WHERE wants_computer IS NOT NULL;
CREATE INDEX tasks_queued ON tasks (lacks_computer, queue_rank) WHERE queue_rank IS NOT NULL;
CREATE INDEX tasks_due ON tasks (not_before) WHERE queue_rank IS NOT NULL;

-- Apart from `tasks`, so that its index is written once for a task and not once for an event.
CREATE TABLE task_texts (
    id text PRIMARY KEY,
    text text NOT NULL
);
DO $$
BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    CREATE INDEX task_texts_by_trigram ON task_texts USING gin (text gin_trgm_ops);
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_file OR undefined_object THEN
    RAISE NOTICE 'pg_trgm is not available, so searching tasks will scan them';
END $$;

CREATE TABLE owed_work (
    stream_id text NOT NULL,
    role text NOT NULL,
    key text NOT NULL,
    due_at timestamptz NOT NULL,
    PRIMARY KEY (stream_id, role)
) WITH (fillfactor = 50);

CREATE TABLE computers (
    id text PRIMARY KEY,
    version integer NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    machine text NOT NULL,
    epoch bigint NOT NULL,
    person_until timestamptz,
    deleted boolean NOT NULL
);
CREATE UNIQUE INDEX computers_by_name ON computers (name) WHERE NOT deleted;
CREATE INDEX computers_by_machine ON computers (machine);

CREATE TABLE machines (
    id text PRIMARY KEY,
    version integer NOT NULL,
    drained boolean NOT NULL
);

CREATE TABLE blob_refs (
    stream_id text NOT NULL,
    sha256 text NOT NULL REFERENCES blobs,
    PRIMARY KEY (stream_id, sha256)
);
CREATE INDEX blob_refs_by_blob ON blob_refs (sha256);

-- Outside the log. Safety rests on neither, so a crash may empty them.

CREATE UNLOGGED TABLE claims (
    stream_id text NOT NULL,
    role text NOT NULL,
    holder text NOT NULL,
    expires_at timestamptz NOT NULL,
    version integer,  -- The task's, when the claim was taken.
    deaths integer NOT NULL DEFAULT 0,  -- Holders in a row that vanished without appending.
    PRIMARY KEY (stream_id, role)
);

-- Takes a claim and reads the newer events in one round trip. It gives no row if the claim is held,
-- and one without an event if there is none. As a function it reads from a later snapshot than it
-- claims in, so it sees the append with which the last holder gave the claim up.
CREATE FUNCTION claim_and_read(task text, for_role text, new_holder text, seconds float8, after integer)
RETURNS TABLE (deaths_so_far integer, event events) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO claims (stream_id, role, holder, expires_at, version)
    SELECT id, for_role, new_holder, now() + make_interval(secs => seconds), version FROM tasks WHERE id = task
    ON CONFLICT (stream_id, role) DO UPDATE SET
        holder = excluded.holder, expires_at = excluded.expires_at, version = excluded.version,
        deaths = CASE WHEN claims.version = excluded.version AND claims.holder <> excluded.holder
                      THEN claims.deaths + 1 ELSE 0 END
    WHERE claims.expires_at < now() OR claims.holder = excluded.holder
    RETURNING deaths INTO deaths_so_far;
    IF FOUND THEN
        RETURN QUERY SELECT deaths_so_far, events FROM events
        WHERE stream_kind = 'task' AND stream_id = task AND version > after ORDER BY version;
        IF NOT FOUND THEN
            RETURN NEXT;
        END IF;
    END IF;
END $$;

CREATE UNLOGGED TABLE heartbeats (
    id text PRIMARY KEY,
    role text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    seen_at timestamptz NOT NULL,
    backend_pid integer,  -- A service's own session, which ends the moment that it dies.
    beat jsonb  -- A machine's last heartbeat.
);
