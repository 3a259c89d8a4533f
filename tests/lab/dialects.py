"""One step of a script, as the stream of events that each vendor's API would send."""

import json
from uuid import uuid4


def _call(step, shell_tool, shell_argument):
    return (shell_tool, {shell_argument: step["sh"]}) if "sh" in step else (step["tool"], step["arguments"])


def anthropic(step):
    if "say" in step:
        opening, content = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}
    else:
        name, arguments = _call(step, "Bash", "command")
        opening = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
        content = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": opening}
    yield {"type": "content_block_delta", "index": 0, "delta": content}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "end_turn" if "say" in step else "tool_use"},
        "usage": usage,
    }
    yield {"type": "message_stop"}


def openai(step):
    if "say" in step:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step["say"]}]}
    elif "code" in step:
        item = {"type": "custom_tool_call", "call_id": uuid4().hex, "name": "exec", "input": step["code"]}
    else:
        name, arguments = _call(step, "exec_command", "cmd")
        item = {"type": "function_call", "call_id": uuid4().hex, "name": name, "arguments": json.dumps(arguments)}
        item |= {"namespace": step["namespace"]} if "namespace" in step else {}
    response = {"id": f"resp_{uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def google(step):
    if "say" in step:
        part = {"text": step["say"]}
    else:
        name, arguments = _call(step, "run_shell_command", "command")
        part = {"functionCall": {"name": name, "args": arguments}}
    yield {"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}]}


def chat(step):
    if "say" in step:
        message = {"content": step["say"]}
    else:
        name, arguments = (step["tool"], step["arguments"]) if "tool" in step else _shell_of_chat(step)
        function = {"name": name, "arguments": json.dumps(arguments)}
        message = {"tool_calls": [{"index": 0, "id": uuid4().hex, "type": "function", "function": function}]}
    head = {"id": uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    ending = {"index": 0, "delta": {}, "finish_reason": "stop" if "say" in step else "tool_calls"}
    yield head | {"choices": [{"index": 0, "delta": {"role": "assistant", **message}, "finish_reason": None}]}
    yield head | {"choices": [ending], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}


def _shell_of_chat(step):
    """Three hosts speak this dialect, with two names for the shell."""
    name = "bash" if "bash" in step["offered"] else "run_shell_command"
    return name, {"command": step["sh"], "description": "A step"}


# By how the request's path ends.
DIALECTS = {
    "/messages": anthropic,
    "/responses": openai,
    "/chat/completions": chat,
    ":streamGenerateContent": google,
    ":generateContent": google,
}
