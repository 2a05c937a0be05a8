// What we add for the model is kept here and put into each request, so none of it reaches OpenCode's database.

const isOurTool = (name) => name.startsWith(`${OURS.name}_`)
const isTyped = (part) => part.type === 'text' && !part.synthetic && !part.ignored
const mark = (part, facts) => (part.metadata = { ...part.metadata, [OURS.name]: { ...part.metadata?.[OURS.name], ...facts } })

/** Returns the output of a call that has failed. OpenCode does not count a command's exit code as a failure. */
const failureOf = ({ status, error, output, metadata }) =>
  status === 'error' ? error : metadata?.exit ? output : undefined

function withNotes({ info, parts }, notes, packet) {
  const added = (text, name) =>
    text ? [{ id: `${info.id}-${name}`, sessionID: info.sessionID, messageID: info.id, type: 'text', text, synthetic: true }] : []
  const noted = parts.map((part) => {
    if (part.type === 'tool' && isOurTool(part.tool)) {
      const { [OURS.sessionArgument]: _, ...input } = part.state.input ?? {}
      return { ...part, state: { ...part.state, input } }
    }
    if (!notes.get(part.id)) return part
    const key = part.state.status === 'error' ? 'error' : 'output'
    return { ...part, state: { ...part.state, [key]: joined(part.state[key], notes.get(part.id)) } }
  })
  return { info, parts: [...added(packet, 'packet'), ...noted, ...added(notes.get(info.id), 'recall')] }
}

export const DshMemory = async ({ directory }) => {
  const scripted = process.argv.slice(2).includes('run')
  const sessions = new Map()
  const stopping = new Set()
  const variables = {}
  let isSummarising = false

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, { id, notes: new Map(), prompts: new Map(), calls: new Map() })
    return sessions.get(id)
  }
  const ask = (event, { id, isSubagent }, fields) =>
    hook(event, { session_id: id, cwd: directory, agent_id: isSubagent ? id : undefined, ...fields }, scripted, variables)

  /** Asks about all that is new since the session's last request. */
  async function catchUp(session, messages) {
    // Only compaction, or a rewind to the start, changes the first message.
    const [{ info: first, parts }] = messages
    if (session.first !== first.id) {
      const source = parts.some(({ type }) => type === 'compaction') ? 'compact' : 'clear'
      session.first = first.id
      session.packet = (await ask('SessionStart', session, { source })).text
    }
    for (const [id, prompt] of session.prompts) {
      session.prompts.delete(id)
      session.notes.set(id, (await ask('UserPromptSubmit', session, { prompt })).text)
    }
    // Some models use a call's id again, so the newest call comes first.
    for (const { id, callID, tool, state } of messages.flatMap((each) => each.parts).reverse()) {
      const before = session.calls.get(callID)
      if (!session.calls.delete(callID)) continue
      const error = failureOf(state)
      const after = error && (await ask('PostToolUseFailure', session, { tool_name: tool, tool_input: state.input, error }))
      session.notes.set(id, joined(before, after?.text))
    }
  }

  const refusalOf = quietly(async ({ tool, sessionID, callID }, { args }) => {
    if (isOurTool(tool)) return void (args[OURS.sessionArgument] = sessionID)
    const { text, refusal } = await ask('PreToolUse', sessionOf(sessionID), { tool_name: tool, tool_input: args })
    if (!refusal) sessionOf(sessionID).calls.set(callID, text)
    return refusal
  })

  return {
    config: quietly((config) => {
      if (config.shell) variables.SHELL = config.shell // The hook must know by whose rules to read a line.
      const server = { type: 'local', command: [OURS.python, ...OURS.server], environment: OURS.serverEnvironment }
      config.mcp = { ...config.mcp, [OURS.name]: { ...server, ...config.mcp?.[OURS.name] } }
    }),
    event: quietly(async ({ event: { type, properties } }) => {
      if (['session.created', 'session.updated'].includes(type) && properties.info.parentID) {
        sessionOf(properties.info.id).isSubagent = true
      }
      if (type !== 'session.idle') return
      const stop = ask('Stop', sessionOf(properties.sessionID))
      stopping.add(stop)
      await stop
      stopping.delete(stop)
    }),
    dispose: quietly(async () => {
      const ending = [...sessions.values()].filter((each) => each.first && !each.isSubagent)
      await Promise.all([...stopping, ...ending.map((each) => ask('SessionEnd', each))])
    }),

    // OpenCode stores a command's template and a script's prompt just as it stores what a person types.
    'command.execute.before': quietly(({ command, arguments: typed }, { parts }) => {
      parts.filter(isTyped).forEach((part, number) => mark(part, { command, typed: number ? '' : typed }))
    }),
    'chat.message': quietly(({ sessionID }, { message, parts }) => {
      const typed = parts.filter(isTyped)
      for (const part of typed) mark(part, { scripted })
      if (typed.length) sessionOf(sessionID).prompts.set(message.id, typed.map(({ text }) => text).join('\n'))
    }),

    // The next transform is of the text to be summarised, in which nothing of ours belongs.
    'experimental.session.compacting': async () => void (isSummarising = true),
    'experimental.chat.messages.transform': quietly(async (_, { messages }) => {
      if (isSummarising) return void (isSummarising = false)
      const session = sessionOf(messages[0].info.sessionID)
      await catchUp(session, messages)
      messages.forEach((each, number) => (messages[number] = withNotes(each, session.notes, !number && session.packet)))
    }),
    'tool.execute.before': async (call, output) => {
      const refusal = await refusalOf(call, output)
      if (refusal) throw new Error(refusal)
    },
  }
}
