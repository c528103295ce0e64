import json

from .scripted import use

APIS = {
    "messages": ("anthropic:m", {}),
    "completions": ("openai:m", {}),
    "responses": ("openai:m", {"api": "responses"}),
}
YES = use("submit_answer", verdict="yes")
LOOK = use("list_admissions")


def history(request):
    return request.get("messages") or request["input"]


def tool_replies(request):
    """By id, in any of the three forms."""
    items = [
        part
        for item in history(request)
        for part in (item["content"] if isinstance(item.get("content"), list) else [item])
    ]
    return {
        id_: item.get("content") or item["output"]
        for item in items
        if (id_ := item.get("tool_use_id") or item.get("tool_call_id") or ("output" in item and item["call_id"]))
    }


def trace(done):
    return json.loads(done.trace)
