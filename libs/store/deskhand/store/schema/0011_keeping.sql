-- A process says how many migrations it knows. One that knows fewer than have run would write rows of an
-- older shape, so it may not claim work, append or rebuild.
CREATE FUNCTION refuse_older_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF coalesce(nullif(current_setting('deskhand.migrations', true), ''), '0')::integer
        < (SELECT count(*) FROM migrations) THEN
        RAISE 'A newer deskhand has upgraded the database. Upgrade this one.' USING ERRCODE = 'DH001';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER events_need_this_release BEFORE INSERT ON events
FOR EACH STATEMENT EXECUTE FUNCTION refuse_older_release();
CREATE TRIGGER claims_need_this_release BEFORE INSERT ON claims
FOR EACH STATEMENT EXECUTE FUNCTION refuse_older_release();
CREATE TRIGGER rebuilds_need_this_release BEFORE DELETE ON machines
FOR EACH STATEMENT EXECUTE FUNCTION refuse_older_release();

-- A purged stream keeps only its last event. An append below that has lost a race, like any other.
CREATE OR REPLACE FUNCTION refuse_gap() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM events
    WHERE (stream_kind, stream_id, version) = (NEW.stream_kind, NEW.stream_id, NEW.version - 1);
    IF FOUND THEN
        RETURN NEW;
    END IF;
    PERFORM FROM events
    WHERE (stream_kind, stream_id) = (NEW.stream_kind, NEW.stream_id) AND version >= NEW.version LIMIT 1;
    IF FOUND THEN
        RAISE '% has reached version %', NEW.stream_id, NEW.version USING ERRCODE = 'unique_violation';
    ELSIF NEW.version > 1 THEN
        RAISE 'version % of % would leave a gap', NEW.version, NEW.stream_id USING ERRCODE = 'check_violation';
    END IF;
    RETURN NEW;
END $$;

DROP TRIGGER events_have_no_gaps ON events;
CREATE TRIGGER events_have_no_gaps BEFORE INSERT ON events FOR EACH ROW EXECUTE FUNCTION refuse_gap();

ALTER TABLE tasks ADD pictured_since timestamptz;  -- Null unless it has ended and still has screenshots.
CREATE INDEX tasks_with_pictures ON tasks (pictured_since) WHERE pictured_since IS NOT NULL;
