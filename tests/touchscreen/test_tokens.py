import re

import pytest

from edge_app.station import sent_orders
from tests.records.cartons import labelgate, latest_audit
from tests.touchscreen.test_access import LOOKING, OPEN, routes, status_of

# Written out, so that a change of what a token may do has to be made twice.
ITS_OWN = r"POST /api/(inspect|job/(check|start|end))|\w+ /api/(orders|catalog).*"
JOB = {"recipe": "carton", "expected": {"batch": "K407"}, "order": "PO/7"}
ORDER = {"recipe": "carton", "expected": {"batch": "K407"}}


def with_token(office, name=None):
    client = office.browser(name)
    secret = labelgate(office.station, "tokens", "add", "mes").stdout.strip()
    client.headers["Authorization"] = f"Bearer {secret}"
    return client


@pytest.mark.parametrize("cookie_of", [None, "quality"])
def test_a_token_opens_its_own_routes_and_no_others(open_office, cookie_of):
    office = open_office(host="0.0.0.0")
    mes = with_token(office, cookie_of)
    for route in routes(office):
        if re.fullmatch(f"{OPEN}|.*/events|.*/inspect", route):
            continue
        if re.fullmatch(f"{LOOKING}|{ITS_OWN}", route):
            assert status_of(mes, route) not in (401, 403), route
        else:
            assert status_of(mes, route) == 403, route


def test_a_token_is_stored_hashed_and_ends_when_it_is_revoked(office):
    mes = with_token(office)
    secret = mes.headers["Authorization"].split()[1]
    assert mes.get("/api/line").status_code == 200
    assert labelgate(office.station, "tokens", "add", "MES").exit_code == 2
    assert labelgate(office.station, "tokens", "list").stdout.split()[-1] == "mes"
    stored = b"".join(path.read_bytes() for path in office.station.glob("records.db*"))
    assert b"token_added" in stored and secret.encode() not in stored
    assert labelgate(office.station, "tokens", "revoke", "mes").exit_code == 0
    assert mes.get("/api/line").status_code == mes.post("/api/job/end", json={}).status_code == 401
    assert latest_audit(office.reader, "token_revoked").subject == "mes"
    assert labelgate(office.station, "tokens", "revoke", "mes").exit_code == 2


def test_its_job_waits_for_a_person_and_a_repeat_changes_nothing(office):
    earlier, mes = office.start_job(), with_token(office)
    assert mes.post("/api/job/start", json=JOB).status_code == 200
    job = office.reader.active_job()
    assert office.procedures().sign_off.code == "line_clearance"
    assert latest_audit(office.reader, "job_started").who == "mes (token)"
    office.browser("operator").post("/api/job/line-clearance", json={"job_id": job.id})
    mark = office.reader.mark()
    assert mes.post("/api/job/start", json=JOB).status_code == 200
    assert mes.post("/api/job/end", json={"job_id": earlier.id}).status_code == 200
    assert mes.post("/api/job/end", json={"job_id": job.id + 1}).status_code == 409
    assert office.reader.mark() == mark
    for _ in range(2):
        assert mes.post("/api/job/end", json={"job_id": job.id}).status_code == 200
    assert office.reader.active_job() is None
    assert office.browser("operator").post("/api/job/end", json={}).status_code == 409


def test_only_a_person_accepts_text_that_nothing_checks(office):
    job, mes, texts = office.start_job(), with_token(office), {"carton": ["allergens"]}
    assert labelgate(office.station, "job", "accept", "--yes").exit_code == 2
    office.status = office.status.model_copy(update={"unchecked": {"carton": ("allergens",)}})
    body = {"job_id": job.id, "texts": texts}
    assert mes.post("/api/job/accept-unchecked", json=body).status_code == 403
    assert mes.post("/api/job/start", json=JOB | {"unchecked": texts}).status_code == 422
    assert labelgate(office.station, "job", "accept").exit_code == 2
    assert not office.reader.audit_trail(1, action="unchecked_accepted")
    assert labelgate(office.station, "job", "accept", "--yes").exit_code == 0
    assert latest_audit(office.reader, "unchecked_accepted").new["texts"] == texts


def test_orders_are_sent_replaced_and_withdrawn(office):
    office.start_job()
    mes, other = with_token(office), {"recipe": "carton", "expected": {"batch": "K408"}}
    for order in (ORDER, ORDER, other):
        assert mes.put("/api/orders/PO/7", json=order).status_code == 200
        assert mes.get("/api/choices").json()["orders"] == [{"order": "PO/7", **order}]
    for _ in range(2):
        assert mes.delete("/api/orders/PO/7").status_code == 200
    assert mes.get("/api/choices").json()["orders"] == []
    entries = office.reader.audit_trail(9, who="mes (token)")
    assert [(each.action, each.new) for each in entries] == [
        ("order_withdrawn", None),
        ("order_sent", other),
        ("order_sent", ORDER),
    ]


def test_a_job_with_an_orders_number_has_that_orders_values(office):
    office.start_job()
    mes = with_token(office)
    assert mes.post("/api/job/start", json={"order": "7"}).json()["detail"] == "There is no order 7"
    mes.put("/api/orders/7", json=ORDER)
    for job in ({"order": "7", "recipe": "carton"}, {"order": "7"}, {"order": "7", **ORDER}):
        assert mes.post("/api/job/start", json=job).status_code == 200
        assert office.reader.active_job().job.expected == ORDER["expected"]
    other = {"order": "7", "recipe": "carton", "expected": {"batch": "K408"}}
    assert mes.post("/api/job/start", json=other).status_code == 409
    assert mes.post("/api/job/start", json={}).status_code == 422


def test_a_faulty_order_is_refused_with_its_cause(office, monkeypatch):
    office.start_job()
    mes, table = with_token(office), office.station / "orders.csv"
    monkeypatch.setattr(sent_orders, "MOST_ORDERS", 1)
    assert mes.put("/api/orders/1", json=ORDER).status_code == 200
    table.write_text("order,recipe,batch\n2,carton,K222\n")
    for number, order, words in [
        ("3", {"recipe": "tray"}, "no recipe 'tray'"),
        ("3", {"recipe": "carton", "expected": {"lot": "K407"}}, "lot"),
        ("3", {"recipe": "carton", "expected": {"batch": "77"}}, "77"),
        ("2", ORDER, "orders.csv has an order of that number"),
        ("3", ORDER, "Withdraw the finished"),
    ]:
        assert words in mes.put(f"/api/orders/{number}", json=order).json()["detail"]
    table.write_text("order,recipe,batch\n1,carton,K111\n2,carton,K222\n")
    choices = mes.get("/api/choices").json()
    assert ([each["order"] for each in choices["orders"]], [*choices["faulty_orders"]]) == (
        ["2"],
        ["1"],
    )


def test_a_token_loads_a_catalog_but_never_one_that_checks_less(office):
    office.start_job()
    mes = with_token(office)

    def upload(table):
        return mes.post("/api/catalog/upload?name=lots.csv", content=table).json()["edition"]

    def approve(edition, **more):
        body = {"edition": edition, "why": "Daily", **more}
        return mes.post("/api/catalog/approve", json=body).status_code

    table = "batch,name\nK407,Peas\nK408,Beans\n"
    assert approve(upload(table)) == approve(upload(table)) == 200
    fewer = upload("name,colour\nPeas,green\n")
    assert approve(fewer) == 409
    assert approve(fewer, accept_fewer=True) == approve(None) == 403
    assert approve(upload(table) | {"columns": {"batch": None}}) == 403
    assert [each.action for each in office.reader.audit_trail(9, who="mes (token)")] == [
        "catalog_loaded"
    ]
