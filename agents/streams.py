"""Builds a whole reply from a stream's events, for each API.

The SDKs' own helpers lose the usage of a stream that breaks off, and read a tool call that was cut short as whole.
Each function returns how many characters of the model's output the event held.
"""

import contextlib
import json
from typing import Any

_REPEATED = ("role", "id", "type", "name", "format", "channel")
"""Fields that some servers send whole in every chunk."""


def add_messages_event(reply: dict[str, Any], event: dict[str, Any]) -> int:
    blocks = reply.setdefault("content", [])
    match event["type"]:
        case "message_start":
            reply |= event["message"] | {"content": blocks, "stop_reason": None}
        case "content_block_start":
            blocks.append(event["content_block"] | {"index": event["index"]})
        case "content_block_delta":
            block = next(block for block in blocks if block["index"] == event["index"])
            parts = {name: part for name, part in event["delta"].items() if name != "type" and isinstance(part, str)}
            block |= {name: (block.get(name) or "") + part for name, part in parts.items()}
            return sum(map(len, parts.values()))
        case "message_delta":
            counts = {name: count for name, count in (event.get("usage") or {}).items() if count}
            reply |= event["delta"] | {"usage": (reply.get("usage") or {}) | counts}
            for block in blocks:
                block.pop("index", None)
                if arguments := block.pop("partial_json", ""):
                    block["input"] = arguments
                    with contextlib.suppress(ValueError, RecursionError):
                        block["input"] = json.loads(arguments)
    return 0


def add_chat_event(reply: dict[str, Any], event: dict[str, Any]) -> int:
    [choice] = reply.setdefault("choices", [{"message": {}}])
    # Some servers put the usage within a choice or a field of their own, or follow it with one of zeros.
    for holder in (event, *event.values(), *(event.get("choices") or [])):
        usage = holder.get("usage") if isinstance(holder, dict) else None
        if isinstance(usage, dict) and any(isinstance(count, int) and count for count in usage.values()):
            reply["usage"] = usage
    if "choices" not in event and "message" in event:
        reply["error"] = event
    size = 0
    for part in event.get("choices") or []:
        if not part.get("index"):
            size += _merge(choice["message"], part.get("delta") or {})
            if choice.get("finish_reason") in (None, "stop", "tool_calls"):
                choice |= {name: value for name, value in part.items() if value and name not in ("delta", "message")}
    return size


def _merge(whole: dict[str, Any], delta: dict[str, Any]) -> int:
    size = 0
    for name, part in delta.items():
        held = whole.get(name)
        if part is None or (name in _REPEATED and part == held):
            continue
        if name == "content" and list in (type(held), type(part)):
            whole[name] = _content_parts(held) + _content_parts(part)
            size += len(str(part)) if part else 0
        elif isinstance(part, str):
            whole[name] = (held or part) if name == "id" else (held or "") + part
            size += 0 if name in _REPEATED else len(part)
        elif isinstance(part, dict):
            size += _merge(whole.setdefault(name, {}), part)
        elif isinstance(part, list):
            items = whole.setdefault(name, [])
            for item in part:
                if isinstance(item, dict):
                    size += _merge(_continued(items, item), item)
                else:
                    items.append(item)
        else:
            whole[name] = part
    return size


def _content_parts(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [{"type": "text", "text": content}] if content else []


def _continued(items: list[dict[str, Any]], delta: dict[str, Any]) -> dict[str, Any]:
    """Find the item that a delta adds to, or starts one. Some servers give every tool call the same index, or none."""
    held = next((item for item in reversed(items) if item.get("index") == delta.get("index")), None)
    if held is None or _starts_another(held, delta):
        items.append(held := {})
    return held


def _starts_another(held: dict[str, Any], delta: dict[str, Any]) -> bool:
    if function := delta.get("function"):
        if not function.get("name"):
            return False
        so_far, more = (str(each.get("arguments")) for each in (held.get("function", {}), function))
        if so_far.endswith("}") and more.startswith("{"):
            return True
    return any(delta.get(key) and held.get(key) and held[key] != delta[key] for key in ("id", "type"))


def add_responses_event(reply: dict[str, Any], event: dict[str, Any]) -> int:
    match event["type"]:
        case "response.output_item.done":
            reply.setdefault("output", []).append(event["item"])
        case "response.completed" | "response.incomplete" | "response.failed":
            reply["status"] = event["type"].removeprefix("response.")
            reply |= {name: value for name, value in event["response"].items() if value}
        case "error":
            reply["error"] = event
    return len(delta) if isinstance(delta := event.get("delta"), str) else 0
