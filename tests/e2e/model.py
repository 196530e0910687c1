"""A scripted mock model that implements four APIs: Anthropic's messages, OpenAI's responses and chat, and Gemini's."""

import json
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class ToolCall:
    """A tool call. If `arguments` is a string, it is a free-form call, such as Codex's apply_patch."""

    name: str
    arguments: dict | str
    namespace: str | None = None


class Request:
    """The request that the model received in one turn."""

    def __init__(self, body):
        self.body = body
        self.text = "\n".join(iter_strings(body))

    def get_new_lines(self, previous_request):
        previous_lines = set(previous_request.text.splitlines())
        return [line for line in self.text.splitlines() if line not in previous_lines]


def iter_strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from iter_strings(child)


class MockModel:
    """Replies to each request with the next step of `script`: text, a ToolCall, or a function of the Request."""

    def __init__(self, script):
        self.script = list(script)
        self.requests = []
        self.errors = []

    def get_reply(self, body):
        if not body.get("tools"):  # An auxiliary request of the client, such as for a session title.
            return "ok"
        self.requests.append(Request(body))
        step = self.script.pop(0) if self.script else "Nothing more to do."
        try:
            return step(self.requests[-1]) if callable(step) else step
        except Exception as error:  # Raised in the server thread; stored for the test to re-raise.
            self.errors.append(error)
            return "The script failed."

    @contextmanager
    def serve(self, listener):
        with ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False) as server:
            server.socket.close()
            server.socket, server.model = listener, self
            threading.Thread(target=server.serve_forever, args=[0.02]).start()
            try:
                yield
            finally:
                server.shutdown()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path = self.path.partition("?")[0]
        stream_reply = next((function for suffix, function in STREAM_FUNCTIONS.items() if path.endswith(suffix)), None)
        if stream_reply is None:
            self.send_error(404)
            return
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stream = "".join(stream_reply(self.server.model.get_reply(body))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)

    def log_message(self, *_):
        pass


def generate_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def format_data(**fields):
    return f"data: {json.dumps(fields)}\n\n"


def format_event(name, **fields):
    return f"event: {name}\n{format_data(type=name, **fields)}"


def stream_anthropic_messages(step):
    if isinstance(step, ToolCall):
        block = {"type": "tool_use", "id": generate_id("toolu"), "name": step.name, "input": {}}
        delta, stop_reason = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    else:
        block, delta, stop_reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": generate_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": usage,
    }
    yield format_event("message_start", message=message)
    yield format_event("content_block_start", index=0, content_block=block)
    yield format_event("content_block_delta", index=0, delta=delta)
    yield format_event("content_block_stop", index=0)
    yield format_event("message_delta", delta={"stop_reason": stop_reason}, usage=usage)
    yield format_event("message_stop")


def stream_openai_responses(step):
    if not isinstance(step, ToolCall):
        output_item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step.arguments, str):
        output_item = {
            "type": "custom_tool_call",
            "call_id": generate_id("call"),
            "name": step.name,
            "input": step.arguments,
        }
    else:
        output_item = {
            "type": "function_call",
            "call_id": generate_id("call"),
            "name": step.name,
            "namespace": step.namespace,
        }
        output_item["arguments"] = json.dumps(step.arguments)
    response = {"id": generate_id("resp")}
    yield format_event("response.created", response=response)
    yield format_event("response.output_item.done", item=output_item)
    yield format_event("response.completed", response=response)


def stream_openai_chat(step):
    if isinstance(step, ToolCall):
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": generate_id("call"), "type": "function", "function": function}
        delta, finish_reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    else:
        delta, finish_reason = {"role": "assistant", "content": step}, "stop"
    chunk = {"id": generate_id("chat"), "object": "chat.completion.chunk", "created": 0, "model": "m"}
    yield format_data(**chunk, choices=[{"index": 0, "delta": delta, "finish_reason": None}])
    yield format_data(**chunk, choices=[{"index": 0, "delta": {}, "finish_reason": finish_reason}])
    yield "data: [DONE]\n\n"


def stream_gemini(step):
    content_part = (
        {"functionCall": {"name": step.name, "args": step.arguments}} if isinstance(step, ToolCall) else {"text": step}
    )
    yield format_data(candidates=[{"content": {"role": "model", "parts": [content_part]}, "finishReason": "STOP"}])


STREAM_FUNCTIONS = {
    "/messages": stream_anthropic_messages,
    "/responses": stream_openai_responses,
    "/chat/completions": stream_openai_chat,
    ":streamGenerateContent": stream_gemini,
}
