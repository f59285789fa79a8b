"""Whatever was opened or made with a token ends with it."""

import itertools

import httpx
import pytest
from openings.gateway import ask, bearer

from .tenant import WRITE


@pytest.mark.parametrize("name", ["default", "north"])
def test_a_stream_is_broken_off_when_its_token_is_revoked(furnish, name):
    tenant = furnish(name)
    waiting = [ask("store__act", WRITE), tenant.use_approval()]
    for method, path, body in [("GET", "/mcp", None), ("POST", "/plugins/store/events", waiting)]:
        issued = tenant.issue()
        with tenant.http.stream(method, path, json=body, headers=bearer(issued["token"])) as stream:
            assert stream.status_code == 200
            tenant.api("DELETE", f"tokens/{issued['id']}")
            with pytest.raises(httpx.RemoteProtocolError):
                list(itertools.islice(stream.iter_lines(), 10))
    # The stream of another token still has its call waiting.
    tenant.api("POST", f"approvals/{tenant.approval}", {"approve": True})
    assert any('"ok"' in line for line in tenant.events)


def test_a_page_token_ends_with_the_operators_token(serve):
    page = bearer(serve().api("POST", "plugins/mortise.agent/page-token")["token"])
    assert serve().http.get("/api/v1/me", headers=page).status_code == 200
    assert serve(env={"MORTISE_ADMIN_TOKEN": "changed"}).http.get("/api/v1/me", headers=page).status_code == 401
