"""Cuts a whole reply into a stream's events: those that carry its output, and those that end it."""

import base64
import json
import struct
import zlib


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _messages(reply):
    usage = reply["usage"]
    start = reply | {"content": [], "stop_reason": None, "usage": usage and usage | {"output_tokens": 1}}
    output = [{"type": "message_start", "message": start}]
    for index, block in enumerate(reply["content"]):
        parts = {name: block[name] for name in ("text", "thinking", "signature") if name in block}
        empty = dict.fromkeys(parts, "")
        if "input" in block:
            parts["partial_json"], empty["input"] = json.dumps(block["input"]), {}
        output.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        for name, text in parts.items():
            kind = "input_json_delta" if name == "partial_json" else f"{name}_delta"
            output += [
                {"type": "content_block_delta", "index": index, "delta": {"type": kind, name: half}}
                for half in _halves(text)
            ]
    end = {"type": "message_delta", "delta": {"stop_reason": reply["stop_reason"]}, "usage": usage}
    return output, [end, {"type": "message_stop"}]


def _completions(reply):
    [choice] = reply["choices"]
    deltas = []
    for name, value in choice["message"].items():
        if name == "tool_calls":
            for index, call in enumerate(value or []):
                first, rest = _halves(call["function"]["arguments"])
                deltas.append({name: [call | {"index": index, "function": call["function"] | {"arguments": first}}]})
                deltas.append({name: [{"index": index, "function": {"arguments": rest}}]})
        elif name != "role" and value is not None:
            deltas += [{name: part} for part in (_halves(value) if isinstance(value, str) else [value])]
    output = [{"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]} for delta in deltas]
    end = {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    return output, [end, {"choices": [], "usage": reply["usage"]}]


def _responses(reply):
    output = [{"type": "response.created", "response": reply | {"status": "in_progress", "output": [], "usage": None}}]
    for item in reply["output"]:
        output.append({"type": "response.output_item.done", "item": item})
        output.append({"type": "response.output_text.delta", "delta": json.dumps(item)[-20:]})
    return output, [{"type": f"response.{reply['status']}", "response": reply}]


OF = {"messages": _messages, "completions": _completions, "responses": _responses}


def error(api, fields):
    return fields | {"type": "error"} if api == "responses" else {"type": "error", "error": fields}


def sse(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def aws_frame(event):
    """Bedrock streams in AWS's binary framing."""
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    pairs = {b":message-type": b"event", b":event-type": b"chunk", b":content-type": b"application/json"}
    headers = b"".join(bytes([len(k)]) + k + struct.pack(">BH", 7, len(v)) + v for k, v in pairs.items())
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))
