-- A blob's bytes are its chunks, or else the object of this name in the bucket. No name is used twice.
ALTER TABLE blobs ADD object text;
CREATE INDEX blobs_in_bucket ON blobs (sha256) WHERE object IS NOT NULL;

-- Objects that no blob names: those on their way up, and those whose blob has gone or moved.
CREATE TABLE stray_objects (
    object text PRIMARY KEY,
    since timestamptz NOT NULL DEFAULT now(),
    doomed boolean NOT NULL DEFAULT false -- A collector has begun on it, so no blob may take it.
);

CREATE FUNCTION note_stray_object() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO stray_objects (object, doomed) VALUES (OLD.object, true) ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

CREATE TRIGGER blob_deleted AFTER DELETE ON blobs
FOR EACH ROW WHEN (OLD.object IS NOT NULL) EXECUTE FUNCTION note_stray_object();

CREATE TRIGGER blob_moved AFTER UPDATE OF object ON blobs
FOR EACH ROW WHEN (OLD.object IS NOT NULL AND OLD.object IS DISTINCT FROM NEW.object)
EXECUTE FUNCTION note_stray_object();
