"""A model that follows a script, and writes down what it is asked."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.lab.dialects import DIALECTS
from tests.lab.steps import say

PORT = 8642  # always free: each command has a network of its own
URL = f"http://127.0.0.1:{PORT}"


class Model(ThreadingHTTPServer):
    def __init__(self, steps, log):
        super().__init__(("127.0.0.1", PORT), Endpoint)
        self.steps = list(steps)
        self.count = itertools.count(1)
        self.log, self.lock = log, threading.Lock()

    def step_for(self, request):
        if not any(part.get("tools") for part in (request, *request.get("input", ()))):
            return say("Noted.")  # a title, a summary or a routing question
        with self.lock, open(self.log, "a") as log:
            print(json.dumps(request), file=log)
            offered = [tool.get("function", {}).get("name") for tool in request.get("tools", ())]
            return self.next_step(request) | {"offered": offered}

    def next_step(self, request):
        """A subagent that runs beside its lead takes the steps that are marked with its prompt."""
        conversation = request.get("input") or request.get("messages", ())
        asked = json.dumps([item for item in conversation if item.get("role") == "user"])
        own = [step for step in self.steps if "prompted" in step and step["prompted"] in asked]
        for step in own or [step for step in self.steps if "prompted" not in step]:
            self.steps.remove(step)
            return step
        return say(f"Nothing more to add ({next(self.count)}).")  # Gemini's loop detector steps in if answers repeat


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        path = urlsplit(self.path).path
        dialect = next((dialect for ending, dialect in DIALECTS.items() if path.endswith(ending)), None)
        if dialect is None:
            return self.send_error(404)
        step = self.server.step_for(json.loads(body))
        if "refuse" in step:
            return self.answer("application/json", json.dumps({"error": step["error"]}), step["refuse"])
        events = list(dialect(step))
        if path.endswith(":generateContent"):
            return self.answer("application/json", json.dumps(events[0]))
        return self.answer("text/event-stream", "".join(map(_server_sent, events)))

    def do_GET(self):
        self.send_error(404)

    def answer(self, content_type, text, status=200):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode("ascii"))

    def log_message(self, *_):
        """stderr belongs to the command under test."""


def _server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
