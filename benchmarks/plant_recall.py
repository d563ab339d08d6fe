"""A recall among ten million records of ten lines, through the plant's page.

    python benchmarks/plant_recall.py fill postgresql://USER@HOST/EMPTY    # 25 GB; as a superuser
    python benchmarks/plant_recall.py time postgresql://USER@HOST/EMPTY

The cartons are those of many_records.py, written with plain SQL. To spare the disk they are
compressed with LZ4, only their batch and box number can be searched for, and the tables that no
recall reads stay empty. Each question is new, and asked once. It exits 1 if one takes 2 s.
"""

import argparse
import json
import random
import sys
import time
from importlib.resources import files

import many_records
import psycopg
from many_records import A_BATCH, batch_of, box_of

from edge_app.records.rows import Record, RecordDetail
from tests.plant.page import plant_page

LINES, AT_ONCE, TRIES, MOST_S = 10, 100_000, 20, 2.0
_KEY = 777_777_700
# A line makes one whole batch, and then the batch ten further on.
_FILL = f"""
WITH made AS (
    SELECT encode(sha256(key::text::bytea), 'hex') AS hash, mod(key, 50) = 0 AS is_reject,
        'line-' || mod(batch, {LINES}) AS station, 'K42-' || lpad(batch::text, 5, '0') AS batch,
        1000000 + key AS box, id, timestamptz '2026-01-01Z' + id * interval '0.1 s' AS time
    FROM generate_series(%(first)s::bigint, %(last)s) AS key,
        LATERAL (SELECT (key - 1) / {A_BATCH} AS batch) AS b,
        LATERAL (SELECT batch / {LINES} * {A_BATCH} + mod(key - 1, {A_BATCH}) + 1 AS id) AS i
), cartons AS (
    INSERT INTO labelgate_cartons
    SELECT hash, station, id, time, CASE WHEN is_reject THEN 'reject' ELSE 'pass' END, false,
        batch, box, NULL, NULL, format(CASE WHEN is_reject THEN %(reject)s ELSE %(pass)s END,
            hash, station, id, to_json(time), batch, box)
    FROM made
), found_by AS (
    INSERT INTO labelgate_values SELECT unnest(ARRAY[lower(batch), box::text]), hash FROM made
), numbers AS (INSERT INTO labelgate_numbers SELECT box, hash FROM made)
INSERT INTO labelgate_spans
SELECT hash, box - 3 + is_reject::int, box + 1 FROM made WHERE mod(box, 50) < 2
"""


def pattern(key):
    """A dossier as a template of PostgreSQL's format()."""
    record = Record(**dict(many_records.record(key)), id=key)
    unknown = dict.fromkeys(("job", "order", "outcome", "image", "image_sha256", "review"))
    text = RecordDetail(
        record=record, hash="%1$s", station="%2$s", run_id=1, software_version="0.2.0", **unknown
    ).model_dump_json()
    stand_ins = (key, json.dumps(json.loads(text)["record"]["time"]), batch_of(key), box_of(key))
    for place, stand_in in enumerate(stand_ins, start=3):
        text = text.replace(str(stand_in), f"%{place}$s")
    return text


def fill(url, count):
    patterns = {"reject": pattern(_KEY), "pass": pattern(_KEY + 1)}
    with psycopg.connect(url, autocommit=True) as plant:
        for schema in ("records.sql", "overview.sql"):
            plant.execute(files("edge_app.plant").joinpath(schema).read_bytes())
        plant.execute("SET session_replication_role = replica; SET default_toast_compression = lz4")
        for first in range(1, count + 1, AT_ONCE):
            last = min(count, first + AT_ONCE - 1)
            plant.execute(_FILL, patterns | {"first": first, "last": last})
            print(f"{last:,}", end="\r", flush=True)
        plant.execute("VACUUM ANALYZE")


def time_recalls(url, count):
    questions = {
        "a batch": lambda key: ({"batch": batch_of(key)}, A_BATCH),
        "a serial": lambda key: ({"serial": box_of(key)}, 1),
        "2,000 serials": lambda key: ({"serial": f"{box_of(key)}..{box_of(key + 1999)}"}, 2000),
    }
    chance, slowest = random.Random(0), 0
    with plant_page(url) as client:
        for path in ("/api/cartons", "/api/recall"):
            for name, question in questions.items():
                times = []
                for _ in range(TRIES):
                    asked, wanted = question(chance.randrange(1, count - 2000))
                    started = time.perf_counter()
                    answer = client.get(path, params=asked).raise_for_status()
                    times.append(time.perf_counter() - started)
                    if path == "/api/cartons":
                        assert answer.json()["total"] - answer.json()["uncertain"] == wanted
                median, slowest = sorted(times)[TRIES // 2], max(slowest, *times)
                print(f"{path}, {name}: median {median:.2f} s, slowest {max(times):.2f} s")
    sys.exit(int(slowest >= MOST_S))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("step", choices=("fill", "time"))
    parser.add_argument("url")
    parser.add_argument("--records", type=int, default=10_000_000)
    options = parser.parse_args()
    (fill if options.step == "fill" else time_recalls)(options.url, options.records)
