-- The copy of the stations' records. Stations of every release write these, so they never change.
SELECT pg_advisory_xact_lock(hashtext('labelgate'));
CREATE TABLE IF NOT EXISTS labelgate_events (
    hash text PRIMARY KEY, station text NOT NULL, position bigint NOT NULL,
    source text NOT NULL, content text, received timestamptz NOT NULL DEFAULT now());
CREATE TABLE IF NOT EXISTS labelgate_cartons (
    hash text PRIMARY KEY, station text NOT NULL, record_id bigint NOT NULL,
    time timestamptz NOT NULL, verdict text NOT NULL, is_test boolean NOT NULL,
    batch text, serial text, outcome text, review text, dossier text NOT NULL);
CREATE INDEX IF NOT EXISTS labelgate_cartons_time ON labelgate_cartons (time);
CREATE TABLE IF NOT EXISTS labelgate_values (
    value text, hash text REFERENCES labelgate_cartons, PRIMARY KEY (value, hash));
CREATE TABLE IF NOT EXISTS labelgate_numbers (
    number bigint, hash text REFERENCES labelgate_cartons, PRIMARY KEY (number, hash));
