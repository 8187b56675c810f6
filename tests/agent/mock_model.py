"""A model that follows a script, served on loopback in each vendor's streaming format."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

DONE = "Done."


class ToolCall(NamedTuple):
    name: str
    #: An object, or text for a tool that takes free-form input.
    arguments: object


def anthropic(call, call_id):
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": DONE}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "mock"}
    end = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(call, call_id):
    if call is None:
        content = [{"type": "output_text", "text": DONE}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(call.arguments, str):
        item = {"type": "custom_tool_call", "name": call.name, "input": call.arguments}
    else:
        item = {"type": "function_call", "name": call.name, "arguments": json.dumps(call.arguments)}
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": item | {"call_id": call_id}},
        {"type": "response.completed", "response": {"id": call_id}},
    ]


def chat_completions(call, call_id):
    delta = {"role": "assistant", "content": DONE}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        tool_call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [chunk | {"choices": [{"index": 0, "delta": delta}]}, chunk | {"choices": [end]}]


def gemini(call, call_id):
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": DONE}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


FORMATS = {
    "/messages": anthropic,
    "/responses": responses,
    "/chat/completions": chat_completions,
    ":streamGenerateContent": gemini,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        path = self.path.partition("?")[0]
        formats = [events for ending, events in FORMATS.items() if path.endswith(ending)]
        if not formats:
            self.send_error(404)
            return
        call = self.server.next_call(body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in formats[0](call, f"call_{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: The calls still to make. At None, and when there are no more, it ends its turn.
        self.script = []
        #: Everything that the model was sent.
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, body):
        self.requests.append(body)
        # A request without tools is an aside, such as for the conversation's title.
        if self.script and json.loads(body).get("tools"):
            return self.script.pop(0)
        return None
