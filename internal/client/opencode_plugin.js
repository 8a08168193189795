// Written by `gitmem init`; `gitmem uninstall` removes it. It hands OpenCode's
// events to `gitmem hook`, and does nothing if gitmem is missing or fails.
import { spawn } from "node:child_process"
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { delimiter, join } from "node:path"

const folders = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), join(homedir(), ".local/share/gitmem/bin")]
const binary = folders.map((dir) => join(dir, process.platform === "win32" ? "gitmem.exe" : "gitmem")).find(existsSync)
const args = "{args}".split(" ")

// Lessons and instructions are Markdown. The next event finds out what came of any other edit.
const needsHookAfter = (tool, input) =>
  ["edit", "write"].includes(tool) ? /\.md$/i.test(input?.filePath) : !["read", "grep", "glob", "list", "todowrite"].includes(tool)

export const Gitmem = async ({ client, directory }) => {
  if (!binary) return {}
  const unattended = process.argv.slice(2).includes("run") || process.argv[2] === "github"
  const sessions = new Map()
  // Context that is given before a call waits in early for the next result or prompt.
  const session = (id) => sessions.get(id) ?? sessions.set(id, { source: "resume", early: [] }).get(id)
  let stopping = Promise.resolve() // OpenCode does not wait for the event hook

  const hook = (event, id, fields) =>
    new Promise((done) => {
      const { parent, agent } = session(id)
      const child = spawn(binary, args, { cwd: directory, timeout: 20000, windowsHide: true, stdio: ["pipe", "pipe", "ignore"] })
      let reply = ""
      child.stdout.setEncoding("utf8").on("data", (text) => (reply += text))
      child.on("error", () => done("")).on("close", () => done(reply))
      child.stdin.on("error", () => {})
      const who = parent ? { session_id: parent, agent_id: id, agent_type: agent } : { session_id: id }
      child.stdin.end(JSON.stringify({ hook_event_name: event, cwd: directory, unattended, keeps_context: true, ...who, ...fields }))
    })
      .then((text) => {
        const reply = JSON.parse(text)
        if (reply.user) client.tui.showToast({ body: { message: reply.user, variant: "warning" } }).catch(() => {})
        return reply
      })
      .catch(() => ({}))

  const stop = async (id) => {
    const s = session(id)
    if (s.parent || !s.working) return
    s.working = false
    const { block } = await hook("Stop", id, { last_assistant_message: s.answer, stop_hook_active: s.reminded || s.interrupted })
    s.reminded = Boolean(block)
    if (block) await client.session.promptAsync({ path: { id }, body: { agent: s.agent, parts: [{ type: "text", text: block }] } })
  }

  return {
    config: async (config) => {
      if (!args.includes("--user")) config.mcp = { gitmem: { type: "local", command: [binary, "mcp"] }, ...config.mcp }
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = session(sessionID).parent ?? sessionID
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const s = session(sessionID)
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n")
      const replies = []
      if (!s.parent && !s.started) replies.push(await hook("SessionStart", sessionID, { source: s.source }))
      Object.assign(s, { started: true, working: true, agent: message.agent })
      const fields = { prompt, message: message.id, model: message.model?.modelID }
      s.interrupted = false
      replies.push(await hook(s.parent ? "SubagentStart" : "UserPromptSubmit", sessionID, fields))
      const text = [...s.early.splice(0), ...replies.map((reply) => reply.context)].filter(Boolean).join("\n")
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1)?.id ?? "prt_" + message.id}gitmem${args.length}`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    "chat.params": async ({ sessionID }) => {
      const s = session(sessionID)
      if (s.reportsTurns && !s.refused) return // once shows that they are reported; then only a pause needs it
      Object.assign(s, { reportsTurns: true, refused: false })
      await hook("PostToolBatch", sessionID)
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, output) => {
      const { refusal, context } = await hook("PreToolUse", sessionID, { tool_name: tool, tool_use_id: callID, tool_input: output.args })
      const s = session(sessionID)
      if (context) s.early.push(context)
      if (!refusal) return
      s.refused = true
      throw new Error(refusal)
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args: input }, output) => {
      const result = tool === "bash" ? { output: output.output, exit: output.metadata?.exit } : {}
      const call = { tool_name: tool, tool_use_id: callID, tool_input: input, tool_response: result }
      const late = needsHookAfter(tool, input) ? await hook("PostToolUse", sessionID, call) : {}
      const context = [...session(sessionID).early.splice(0), late.context].filter(Boolean).join("\n")
      if (!context || !output) return
      if (Array.isArray(output.content)) output.content.push({ type: "text", text: context }) // an MCP tool
      else output.output += "\n\n" + context
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      session(sessionID).answer = text
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.info?.id
      if (type === "session.created") {
        const { parentID } = properties.info
        Object.assign(session(id), { source: "startup", parent: parentID && (session(parentID).parent ?? parentID) })
      }
      if (type === "session.error" && properties.error?.name === "MessageAbortedError") session(id).interrupted = true
      if (type === "session.compacted") await hook("PreCompact", id)
      if (type === "session.idle") stopping = stopping.then(() => stop(id)).catch(() => {})
    },
    dispose: async () => {
      await stopping
      for (const [id, s] of sessions) if (s.started && !s.parent) await hook("SessionEnd", id)
    },
  }
}
