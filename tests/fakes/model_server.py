"""A scriptable stand-in, on loopback, for Anthropic's Messages API and OpenAI-style servers.

    def test_invented_source(model_server):
        model_server.script(draft(sources=[{"id": "S9", "quote": "Anything at all."}]))

Steps are played in order and the last one repeats. A step is a dict (sent as JSON), a string (sent
as it is), a `Reply`, a `Failure`, or a function from the request's `Call` to one of those. With no
script, every call gets `draft()`: a sound answer that quotes the first passage. A second
reading takes no step: it is kept in `readings`, and answered by `reader`, which finds no fault.
"""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

API_KEY = "fake-key"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
OPENAI_STOPS = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}


@dataclass
class Reply:
    content: object = ""
    stop: str = "end_turn"  # in Anthropic's words; translated for the other endpoint
    delay: float = 0  # seconds of silence before the first byte
    pings: float = 0  # seconds of keep-alives in mid-stream
    breaks: str = ""  # "error": an overload event in mid-stream; "drop": the stream just ends
    gate: threading.Event | None = None  # the answer waits until this is set


@dataclass
class Failure:
    status: int
    message: str = "Something went wrong."
    headers: dict = field(default_factory=dict)
    html: bool = False  # a proxy's page in place of the API's error object


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def input(self):
        """The JSON document that the model was given."""
        return json.loads(self.body["messages"][-1]["content"])


def suggestion(given, **changes):
    """A sound answer to this model input, but for `changes`."""
    chinese = "Chinese" in given["reply_language"]
    reply = (
        "您好，感谢您的来信，我们很乐意为您解答。" if chinese else "Thank you for writing to us."
    )
    best = given["passages"][:1] if given.get("search", {}).get("sure", True) else []
    return {
        "classification": "faq",
        "priority": "normal",
        "sentiment": "calm",
        "confidence": 0.9,
        "action": "reply",
        "proposal": None,
        "sources": [{"id": p["id"], "quote": p["text"][:200]} for p in best],
        "draft_reply": reply,
        "risk_level": "low",
        "risks": [],
        "requires_human_confirmation": False,
        "next_actions": [],
        "missing_information": [],
    } | changes


def draft(**changes):
    """A step that answers soundly, but for `changes`."""
    return lambda call: suggestion(call.input, **changes)


def reading(verdict="no_fact", id=""):
    """A second reading that says the same of every sentence, and quotes the source `id`."""

    def answer(call):
        said = {"quote": call.input["evidence"].get(id, ""), "verdict": verdict}
        return {"readings": [said] * len(call.input["sentences"])}

    return answer


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.readings, self.reader = [], [], reading()
        self.closing = threading.Event()
        self.lock = threading.Lock()
        self.script(draft())

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def tokens_in(self, call):
        """What an OpenAI-style server reports of the prompt."""
        return 1000

    def script(self, *steps):
        self.steps = list(steps)

    def configure(self, settings, provider="anthropic"):
        settings.MODEL_PROVIDER, settings.MODEL = provider, "claude-sonnet-5-6"
        settings.MODEL_API_KEY, settings.MODEL_BASE_URL = API_KEY, self.url

    def environment(self, provider="anthropic"):
        """What points another process at this server."""
        return {
            "SIGNOFF_MODEL_PROVIDER": provider,
            "SIGNOFF_MODEL": "claude-sonnet-5-6",
            "SIGNOFF_MODEL_API_KEY": API_KEY,
            "SIGNOFF_MODEL_BASE_URL": self.url,
        }

    def play(self, call):
        with self.lock:
            is_reading = call.body["messages"][-1]["content"].startswith('{"evidence": ')
            (self.readings if is_reading else self.calls).append(call)
            if failure := approval_error(call):
                return failure
            steps = [self.reader] if is_reading else self.steps
            step = steps.pop(0) if len(steps) > 1 else steps[0]
        step = step(call) if callable(step) else step
        return step if isinstance(step, Reply | Failure) else Reply(step)


@pytest.fixture
def model_server(settings):
    """A running fake that the `anthropic` provider is set to use."""
    with ModelServer() as server:
        server.configure(settings)
        yield server


def approval_error(call):
    """What the real services refuse."""
    body, headers = call.body, call.headers
    if call.path not in {"/v1/messages", "/v1/chat/completions"}:
        return Failure(404, "Not found")
    if headers.get("authorization") != f"Bearer {API_KEY}" and headers.get("x-api-key") != API_KEY:
        return Failure(401, "invalid api key")
    if not body.get("stream"):
        return Failure(400, "This fake only streams.")
    if call.path == "/v1/messages":
        if "anthropic-version" not in headers or "max_tokens" not in body:
            return Failure(400, "anthropic-version and max_tokens are required")
        if "temperature" in body or body.get("tool_choice", {}).get("type") in {"any", "tool"}:
            return Failure(400, "temperature and forced tool_choice are not supported")
        if body["messages"][-1]["role"] != "user":
            return Failure(400, "This model does not support prefill.")
        schema = json.dumps(body.get("output_config", {}))
        if any(f'"{word}":' in schema for word in ("maxLength", "maxItems", "minimum", "maximum")):
            return Failure(400, "output_config.format.schema: unsupported constraint")
    elif re.search(r'"maxLength": \d{4}', json.dumps(body.get("response_format"))):
        return Failure(500, "Failed to parse input")  # llama.cpp, whose grammar did not compile
    return None


def anthropic_events(model, pieces, stop):
    def event(kind, **data):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"

    def block(index, start, deltas):
        yield event("content_block_start", index=index, content_block=start)
        yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
        yield event("content_block_stop", index=index)

    usage = {"input_tokens": 600, "cache_read_input_tokens": 400, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model}
    message |= {"content": [], "stop_reason": None, "stop_sequence": None, "usage": usage}
    thought = {"type": "thinking_delta", "thinking": "Let me read the passages."}
    texts = [{"type": "text_delta", "text": piece} for piece in pieces]
    ending = {"stop_reason": stop, "stop_sequence": None}
    return {
        "body": [
            event("message_start", message=message),
            *block(0, {"type": "thinking", "thinking": "", "signature": ""}, [thought]),
            *block(1, {"type": "text", "text": ""}, texts),
        ],
        "ping": event("ping"),
        "error": event("error", error={"type": "overloaded_error", "message": "Overloaded"}),
        "end": event("message_delta", delta=ending, usage={"output_tokens": 200})
        + event("message_stop"),
    }


def openai_events(model, pieces, stop):
    def event(*choices, **more):
        chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1}
        return f"data: {json.dumps(chunk | {'model': model, 'choices': choices, **more})}\n\n"

    def delta(finish_reason=None, **content):
        return event({"index": 0, "delta": content, "finish_reason": finish_reason})

    usage = {"prompt_tokens": 1000, "completion_tokens": 200, "total_tokens": 1200}
    return {
        "body": [delta(role="assistant", content=None), *(delta(content=p) for p in pieces)],
        "ping": ": keep-alive\n\n",
        "error": 'data: {"error": {"type": "server_error", "message": "Overloaded"}}\n\n',
        "end": delta(OPENAI_STOPS.get(stop, stop)) + event(usage=usage) + "data: [DONE]\n\n",
    }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        with suppress(ConnectionError):  # clients hang up at their deadline, or are killed
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = Call(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        step = self.server.play(call)
        if isinstance(step, Failure):
            self.fail(step)
        else:
            self.stream(call, step)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"transfer-encoding": "chunked"}).items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, text):
        data = text.encode(errors="replace")
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def fail(self, failure):
        kind = "text/html" if failure.html else "application/json"
        error = {"type": ERROR_TYPES.get(failure.status, "api_error"), "message": failure.message}
        page = f"<html><body>{failure.message}</body></html>"
        self.begin(failure.status, failure.headers | {"content-type": kind})
        self.send(page if failure.html else json.dumps({"type": "error", "error": error}))
        self.send("")

    def stream(self, call, reply):
        content = reply.content(call) if callable(reply.content) else reply.content
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        size = max(50, len(text) // 100)
        pieces = [text[start : start + size] for start in range(0, len(text), size)]
        dialect = anthropic_events if call.path == "/v1/messages" else openai_events
        events = dialect(call.body["model"], pieces, reply.stop)
        counted = f'"prompt_tokens": {self.server.tokens_in(call)}'
        events["end"] = events["end"].replace('"prompt_tokens": 1000', counted)
        closing = self.server.closing
        closing.wait(reply.delay)
        while reply.gate and not reply.gate.wait(0.02) and not closing.is_set():
            pass
        self.begin(200, {"content-type": "text/event-stream; charset=utf-8"})
        for event in events["body"]:
            self.send(event)
        for _ in range(int(reply.pings / 0.05)):
            self.send(events["ping"])
            closing.wait(0.05)
        if reply.breaks != "drop":
            self.send(events[reply.breaks or "end"])
        self.send("")
