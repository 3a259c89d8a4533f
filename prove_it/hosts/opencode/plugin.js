// Written by `prove-it init`, which replaces any edit. `prove-it uninstall` removes it.
// OpenCode has no stop hook. This plugin asks prove-it when a session goes idle, and prompts again after a block.
import { spawn } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const COMMAND = "";
const RUN_OPTIONS = ["--format", "--model", "-m", "--agent", "--variant", "--log-level"];
const RUN_FLAGS = ["--auto", "--yolo", "--dangerously-skip-permissions", "--thinking", "--print-logs"];

const words = process.argv.slice(2);
const headless = words.includes("run"); // `run --interactive` opens no screen either

// Resolves to the command's output, whatever goes wrong.
function execute(program, args, input, { stdout = "pipe", stderr = "ignore", ...options }) {
  return new Promise((resolve) => {
    const child = spawn(program, args, { ...options, stdio: ["pipe", stdout, stderr] });
    const chunks = [];
    child.stdout?.on("data", (chunk) => chunks.push(chunk));
    child.on("error", () => resolve(""));
    child.on("close", () => resolve(Buffer.concat(chunks).toString()));
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  });
}

// The options of this `opencode run` that hold for the next one too.
function carriedOptions() {
  return words.flatMap((word, index) => {
    if (RUN_OPTIONS.includes(word)) return [word, words[index + 1]];
    return RUN_FLAGS.includes(word) || RUN_OPTIONS.includes(word.split("=")[0]) ? [word] : [];
  });
}

export const ProveIt = async ({ client, directory }) => {
  // The user's copy and the project's may both be loaded.
  const loaded = (globalThis.proveItFolders ??= new Set());
  if (loaded.has(directory)) return {};
  loaded.add(directory);

  const inherited = process.env.OPENCODE_PROVE_IT_LOGS;
  delete process.env.OPENCODE_PROVE_IT_LOGS;
  let logs = inherited;
  const sessions = new Map();
  const parents = new Map();
  const created = new Set();
  const busy = new Map();

  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);
  const logOf = (id) => join((logs ??= mkdtempSync(join(tmpdir(), "prove-it-"))), `${id}.jsonl`);
  const record = (id, entry) => appendFileSync(logOf(rootOf(id)), `${JSON.stringify(entry)}\n`);

  async function ask(session, event, fields = {}) {
    const payload = { hook_event_name: event, session_id: session.id, cwd: directory, ...fields };
    const input = JSON.stringify({ ...payload, transcript_path: logOf(session.id) });
    try {
      return JSON.parse((await execute("/bin/sh", ["-c", COMMAND], input, { cwd: directory })) || "{}");
    } catch {
      return { systemMessage: "prove-it: its reply could not be read, so this turn is UNVERIFIED." };
    }
  }

  async function warn(session, text) {
    if (!text) return;
    session.warned = text;
    if (headless) return void process.stderr.write(`${text}\n`);
    // An ignored part stays on the screen, and the model never gets it.
    const parts = [{ type: "text", text, ignored: true }];
    await client.session.prompt({ path: { id: session.id }, body: { ...session.settings, noReply: true, parts } });
  }

  async function stop(session) {
    session.open = false;
    if (session.failed) return;
    const prompts = session.prompts;
    const reply = await ask(session, "Stop", {
      last_assistant_message: session.message,
      stop_hook_active: session.retry,
      permission_mode: session.settings.agent,
      model: session.settings.model?.modelID,
      busy_subagents: [...busy].filter(([id]) => rootOf(id) === session.id).map(([, agent]) => agent),
    });
    await warn(session, reply.systemMessage);
    if (reply.decision !== "block" || session.prompts !== prompts) return;
    session.block = reply.reason;
    if (headless) return;
    const parts = [{ type: "text", text: reply.reason }];
    await client.session.promptAsync({ path: { id: session.id }, body: { ...session.settings, parts } });
  }

  // `opencode run` ends at the first idle, but it waits for its plugins. So a second run takes the block.
  async function end(session) {
    await (session.open && headless ? stop(session) : session.stopping);
    if (headless && session.block) {
      const args = ["run", "--session", session.id, ...carriedOptions()];
      // A run takes its folder from PWD, and hangs if the session belongs to another.
      const env = { ...process.env, PWD: directory, OPENCODE_PROVE_IT_LOGS: logs };
      await execute(process.execPath, args, session.block, { cwd: directory, env, stdout: "inherit", stderr: "inherit" });
    }
    if (inherited) return;
    const { systemMessage } = await ask(session, "SessionEnd");
    if (headless && !session.block && !session.warned) await warn(session, systemMessage);
  }

  return {
    "chat.message": async ({ sessionID: id }, { message, parts }) => {
      if (parts.every((part) => part.ignored)) return;
      if (!sessions.has(id) && !parents.has(id)) {
        const { data } = await client.session.get({ path: { id } });
        if (data?.parentID) parents.set(id, data.parentID);
      }
      if (parents.has(id)) return void (message.agent !== "explore" && busy.set(id, message.agent));
      if (!sessions.has(id)) {
        const session = { id, prompts: 0, block: "" };
        sessions.set(id, session);
        const reply = await ask(session, "SessionStart", { source: created.has(id) ? "startup" : "resume" });
        session.briefing = reply.hookSpecificOutput?.additionalContext;
      }
      const session = sessions.get(id);
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
      const retry = Boolean(inherited) || (session.block !== "" && session.block === prompt);
      Object.assign(session, { open: true, failed: false, retry, block: "", message: "", prompts: session.prompts + 1 });
      session.settings = { agent: message.agent, model: message.model, variant: message.model?.variant };
      const synthetic = retry || parts.every((part) => part.synthetic);
      const { systemMessage } = await ask(session, "UserPromptSubmit", { prompt, synthetic });
      if (systemMessage?.startsWith("prove-it: ")) warn(session, systemMessage).catch(() => {}); // the stop says the rest
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const briefing = sessions.get(sessionID)?.briefing;
      if (briefing) system.push(`${system.pop() ?? ""}\n\n${briefing}`);
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      record(sessionID, { tool: "" });
      if (sessions.has(sessionID)) Object.assign(sessions.get(sessionID), { message: text, failed: false });
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const { filePath, command, workdir, patchText } = args ?? {};
      record(sessionID, { tool, args: { filePath, command, workdir, patchText } });
    },
    // An approved plan hands the session to the build agent, with no "chat.message".
    "tool.execute.after": async ({ tool, sessionID }) => {
      if (tool === "plan_exit" && sessions.has(sessionID)) sessions.get(sessionID).settings.agent = "build";
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = rootOf(sessionID);
    },
    event: async ({ event: { type, properties } }) => {
      const session = sessions.get(properties.sessionID);
      if (type === "session.created") created.add(properties.info.id);
      if (type === "session.error" && session) session.failed = true;
      if (type !== "session.idle") return;
      busy.delete(properties.sessionID);
      if (session?.open) session.stopping = stop(session).catch(() => {});
    },
    dispose: async () => {
      loaded.delete(directory);
      await Promise.all([...sessions.values()].map(end));
      if (logs && !inherited) rmSync(logs, { recursive: true, force: true });
    },
  };
};
