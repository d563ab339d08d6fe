-- What the plant's page and a quick recall need. A database of release 0.2.0 lacks it.
CREATE INDEX labelgate_cartons_place ON labelgate_cartons (station, record_id);
CREATE INDEX labelgate_cartons_rejects ON labelgate_cartons (hash) WHERE verdict = 'reject';
CREATE INDEX labelgate_cartons_number ON labelgate_cartons
    ((substring(serial FROM '[0-9]{1,18}$')::bigint));

-- The box numbers that a run of rejects may hide, as far as is known at this carton.
CREATE TABLE labelgate_spans (hash text NOT NULL, low bigint, high bigint);

-- Production cartons by their leading reason, which is empty for a pass.
CREATE TABLE labelgate_minutes (
    minute timestamptz, station text, reason text, cartons integer NOT NULL,
    PRIMARY KEY (minute, station, reason));

-- One row for a serial, so that two lines which send it at the same moment take turns.
CREATE TABLE labelgate_serials (
    key uuid PRIMARY KEY, scope text NOT NULL, value text NOT NULL, hashes text[] NOT NULL,
    acknowledged_by text);
CREATE INDEX labelgate_serials_repeated ON labelgate_serials (key)
    WHERE cardinality(hashes) > 1 AND acknowledged_by IS NULL;

-- `origin` is the first hash of the station's chain, which tells two of one name apart.
CREATE TABLE labelgate_lines (
    station text, origin text, state text NOT NULL, heard timestamptz NOT NULL,
    PRIMARY KEY (station, origin));

-- `hashes` are those of the version as it is kept on each line that has it.
CREATE TABLE labelgate_recipes (
    name text, version integer, station text NOT NULL, who text NOT NULL, why text NOT NULL,
    time timestamptz NOT NULL DEFAULT now(), hashes text[] NOT NULL,
    file_names text[] NOT NULL, files bytea[] NOT NULL, PRIMARY KEY (name, version));

-- Whoever may use the cartons may do the same with these.
DO $$
DECLARE given record;
BEGIN
    FOR given IN
        SELECT privilege_type, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') AS role
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
        WHERE oid = 'labelgate_cartons'::regclass
    LOOP
        EXECUTE format(
            'GRANT %s ON labelgate_spans, labelgate_minutes, labelgate_serials, '
            'labelgate_lines, labelgate_recipes TO %s', given.privilege_type, given.role);
    END LOOP;
END $$;
