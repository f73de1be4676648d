"""JSON by a language model, against a stand-in endpoint."""

import json
import subprocess
import sys

import pytest

import plainpage
from tests.support.processes import environment
from tests.support.site import PROSE, Reply, html_page

SCHEMA = {"type": "object", "properties": {"metres": {"type": "number"}}, "required": ["metres"]}
PAGE = plainpage.convert(html_page())


def endpoint(site, reply):
    completion = json.dumps({"choices": [{"message": {"content": reply}}]})
    site.serve("/v1/chat/completions", Reply(completion, "application/json"))
    return {"llm_url": f"{site.origin}/v1", "llm_model": "small", "llm_key": "secret"}


def test_the_page_goes_in_as_data(site):
    settings = plainpage.Settings(**endpoint(site, '```json\n{"metres": 10}\n```'))
    assert plainpage.extract(PAGE, SCHEMA, "How tall?", settings=settings) == {"metres": 10}
    (request,) = site.requests
    system, user = json.loads(request.body)["messages"]
    assert "How tall?" in system["content"] and PROSE not in system["content"]
    assert json.loads(user["content"])["markdown"] == PROSE
    assert request.headers["Authorization"] == "Bearer secret"


@pytest.mark.parametrize("reply", ['{"metres": "ten"}', "Ten metres.", '{"metres": NaN}'])
def test_a_reply_that_does_not_fit_is_an_error(site, reply):
    with pytest.raises(plainpage.ConvertFailed, match="fits the schema"):
        plainpage.extract(PAGE, SCHEMA, settings=plainpage.Settings(**endpoint(site, reply)))


def test_bad_questions_name_their_cure(site, forbidden):
    settings = plainpage.Settings(**endpoint(site, "{}"))
    with pytest.raises(plainpage.InvalidOption, match="MARKDOWN_LLM_URL"):
        plainpage.extract(PAGE, SCHEMA)
    with pytest.raises(plainpage.InvalidOption, match="not a valid"):
        plainpage.extract(PAGE, {"type": 5}, settings=settings)
    with pytest.raises(plainpage.InvalidOption, match="within the schema"):
        plainpage.extract(PAGE, {"$ref": f"{forbidden.origin}/schema"}, settings=settings)


def test_the_command_and_the_service(site, serve, tmp_path):
    variables, url = endpoint(site, '{"metres": 10}'), site.serve("/", html_page())
    (tmp_path / "schema.json").write_text(json.dumps(SCHEMA), "utf-8-sig")
    command = [sys.executable, "-m", "plainpage", url, "--schema", tmp_path / "schema.json"]
    assert json.loads(subprocess.check_output(command, env=environment(variables))) == {
        "metres": 10
    }
    answer = serve(**variables).http.post(
        "/v2/scrape", json={"url": url, "formats": [{"type": "json", "schema": SCHEMA}]}
    )
    assert answer.is_success, answer.text
    assert answer.json()["data"]["json"] == {"metres": 10}
