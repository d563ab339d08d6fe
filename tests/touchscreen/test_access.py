import re
from datetime import datetime, timedelta

import pytest

from edge_app.maintenance.users import is_locked_out
from edge_app.touchscreen.guard import MAX_UPLOAD_BYTES
from tests.records.cartons import latest_audit
from tests.touchscreen.office import PIN, ROLES

EVERYONE = set(ROLES)
PRODUCTION, SUPERVISORS = {"operator", "quality"}, {"quality", "admin"}
# Written out, so that a change of who may do what has to be made twice.
OWNERS = {
    r"POST /api/(alarms/acknowledge|bypass/end)": EVERYONE,
    r"POST /api/(job|challenge)/.*|GET /api/scan|POST /api/inspect": PRODUCTION,
    r"POST /api/(reviews|recipes/retire)|\w+ /api/(teach|catalog|orders).*": {"quality"},
    r"POST /api/(stop/reset|bypass/start|clock/confirm|recipes/reload)": SUPERVISORS,
    r"GET /api/(camera.*|plc|audit.*|recall)": SUPERVISORS,
    r"\w+ /api/users.*": {"admin"},
}
LOOKING = r"GET (/metrics|/api/(line|cartons|choices|recipes|challenges|report).*)"
OPEN = r"GET /health|\w+ /api/session.*"


def routes(office):
    paths = office.browser().get("/openapi.json").json()["paths"]
    return [f"{method.upper()} {path}" for path in paths for method in paths[path]]


def status_of(client, route):
    method, path = route.split()
    # A body that no route accepts, so that nothing is carried out.
    body = None if method == "GET" else []
    return client.request(method, re.sub(r"\{\w+\}", "1", path), json=body).status_code


def test_each_role_is_refused_what_is_not_its_own(office):
    clients = {role: office.browser(role) for role in ROLES}
    for route in routes(office):
        if re.fullmatch(f"{LOOKING}|{OPEN}", route):
            continue
        (owners,) = (roles for pattern, roles in OWNERS.items() if re.fullmatch(pattern, route))
        assert status_of(office.browser(), route) == 401, route
        for role in EVERYONE - owners:
            assert status_of(clients[role], route) == 403, (route, role)
        for role in () if re.search("upload|snapshot|inspect|camera$", route) else owners:
            assert status_of(clients[role], route) not in (401, 403), (route, role)


@pytest.mark.parametrize("config", [{"host": "0.0.0.0"}, {"host_names": ["line1.plant"]}])
def test_on_the_network_even_looking_needs_a_sign_in(open_office, config):
    office = open_office(**config)
    stranger = office.browser()
    closed = [route for route in routes(office) if not re.fullmatch(OPEN, route)]
    assert {status_of(stranger, route) for route in closed} == {401}
    assert stranger.get("/api/session").json()["people"] is None
    assert office.browser("operator").get("/api/line").status_code == 200


@pytest.mark.parametrize("headers", [{"X-Forwarded-For": "192.0.2.7"}, {"Host": "192.0.2.1"}])
def test_a_proxys_visitors_are_not_at_the_station(office, headers):
    assert office.browser().get("/api/line").status_code == 200
    assert office.browser().get("/api/line", headers=headers).status_code == 401


def test_prometheus_gets_in_by_its_token_and_no_further(open_office):
    office = open_office(host="0.0.0.0", metrics_token="s" * 16)

    def get(path, token):
        return office.browser().get(path, headers={"Authorization": f"Bearer {token}"})

    assert "labelgate_ready 1.0" in get("/metrics", "s" * 16).text
    assert get("/metrics", "t" * 16).status_code == get("/api/line", "s" * 16).status_code == 401


def test_health_follows_the_station(office):
    assert office.browser().get("/health").json() == {"healthy": True, "ready": True}
    office.status = office.status.model_copy(update={"state": "fault", "ready": False})
    assert office.browser().get("/health").status_code == 503


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost:8700", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:8700"}, 200),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "rebound.example:8700", "Origin": "http://rebound.example:8700"}, 421),
        ({"Host": "127.0.0.1.rebound.example:8700"}, 421),
    ],
)
def test_only_the_stations_own_pages_make_changes(office, headers, status):
    job = office.start_job()
    client = office.browser("operator")
    reply = client.post("/api/job/line-clearance", json={"job_id": job.id}, headers=headers)
    assert reply.status_code == status
    assert ("line_cleared" in office.reader.active_job().steps) == (status == 200)


def test_the_body_cannot_say_who_signs(office):
    body = {"job_id": office.start_job().id, "who": "admin"}
    assert office.browser("operator").post("/api/job/line-clearance", json=body).status_code == 422


def test_bodies_have_a_limit(office):
    post = office.browser("quality").post
    assert post("/api/teach/upload", content=bytes(MAX_UPLOAD_BYTES + 1)).status_code == 413
    assert post("/api/session", content=bytes(200_000)).status_code == 413
    assert post("/api/teach/upload", content=iter([b"no length"])).status_code == 411


def test_signing_in_and_out(office):
    client = office.browser()
    reply = client.post("/api/session", json={"name": " Quality", "pin": PIN})
    assert reply.json()["user"] == {"name": "quality", "role": "quality"}
    assert re.search("HttpOnly.*SameSite=strict", reply.headers["set-cookie"])
    assert client.get("/api/audit").json()[0]["action"] == "signed_in"
    cookies = dict(client.cookies)
    client.delete("/api/session")
    client.cookies = cookies
    assert client.get("/api/audit").status_code == 401


def test_wrong_pins_lock_out_until_time_passes_or_an_admin_helps(office):
    def attempt(pin):
        return office.browser().post("/api/session", json={"name": "operator", "pin": pin})

    assert [attempt("000000").status_code for _ in range(5)] == [401] * 5
    assert [attempt(PIN).status_code for _ in range(2)] == [429] * 2
    assert office.reader.audit_trail(1)[0].new == {"user": "locked"}
    later = datetime.now().astimezone() + timedelta(minutes=6)
    assert not is_locked_out(office.reader, "operator", later)
    office.browser("admin").patch("/api/users", json={"name": "operator", "why": "Asked"})
    assert latest_audit(office.reader, "user_changed").new["lock_out"] == "lifted"
    assert attempt(PIN).status_code == 200


def test_refused_sign_ins_are_recorded_without_a_pin_typed_as_the_name(office):
    change = {"name": "operator", "is_active": False, "why": "Left"}
    assert office.browser("admin").patch("/api/users", json=change).status_code == 200
    for name in ("Operator", "eve", PIN):
        reply = office.browser().post("/api/session", json={"name": name, "pin": PIN})
        assert reply.status_code == 401
    entries = office.reader.audit_trail(9, action="sign_in_refused")
    noted = [(entry.who, entry.new["user"]) for entry in entries]
    assert noted == [("…", "unknown"), ("eve", "unknown"), ("operator", "disabled")]


def test_an_idle_session_can_look_but_not_change(open_office):
    office = open_office(host="0.0.0.0")
    client = office.browser("quality")
    office.app.state.parts.sessions.find(client.cookies["labelgate-8700"]).last_touched -= 301
    assert client.post("/api/session/activity").json()["user"] is None
    assert client.post("/api/job/end", json={}).status_code == 401
    assert client.get("/api/line").status_code == 200


def test_a_changed_user_is_signed_out_and_the_change_is_audited(office):
    client, admin = office.browser("quality"), office.browser("admin")
    change = {"name": "quality", "role": "operator", "pin": "864200", "why": "New duties"}
    assert admin.patch("/api/users", json=change).status_code == 200
    assert client.get("/api/audit").status_code == 401
    entry = latest_audit(office.reader, "user_changed")
    assert (entry.who, entry.why) == ("admin", "New duties")
    assert (entry.old["role"], entry.new["role"]) == ("quality", "operator")
    for path in ("/api/audit", "/api/users", "/api/session"):
        assert not re.search("scrypt|864200", admin.get(path).text)


def test_users_cannot_be_doubled_or_the_last_admin_lost(office):
    admin = office.browser("admin")
    twin = admin.post("/api/users", json={"name": "ＡＤＭＩＮ", "role": "operator", "pin": PIN})
    short = admin.post("/api/users", json={"name": "night", "role": "operator", "pin": "1234"})
    last = admin.patch("/api/users", json={"name": "admin", "is_active": False, "why": "Left"})
    assert [reply.status_code for reply in (twin, short, last)] == [409] * 3


def test_a_change_is_refused_if_the_page_names_another_user(office):
    job = office.start_job()

    def sign(name):
        named = {"Labelgate-User": name}
        path, body = "/api/job/line-clearance", {"job_id": job.id}
        return office.browser("quality").post(path, json=body, headers=named).status_code

    assert (sign("operator"), sign("quality")) == (401, 200)


def test_a_bad_value_is_refused_in_plain_words(office):
    refusal = office.browser("operator").post("/api/job/check", json={"recipe": "a/b"}).json()
    assert refusal["detail"].startswith("recipe: Use only letters")


def test_a_session_does_not_return_with_its_user(office):
    client, admin = office.browser("quality"), office.browser("admin")
    for is_active in (False, True):
        admin.patch("/api/users", json={"name": "quality", "is_active": is_active, "why": "Slip"})
    assert client.get("/api/audit").status_code == 401


@pytest.mark.parametrize("name", ["station", "Station", "ｐｌｃ"])
def test_no_person_takes_a_machines_name(office, name):
    user = {"name": name, "role": "operator", "pin": PIN}
    assert "a machine" in office.browser("admin").post("/api/users", json=user).text
