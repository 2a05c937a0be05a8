const textOf = (content) => (typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join(''))
const isOurTool = (name) => /^mcp__dsh[-_]memory__/.test(name)

export default function (pi) {
  const on = (event, handler) => pi.on(event, quietly(handler))
  const isScripted = (ctx) => ctx.mode !== 'tui'
  const ask = (event, ctx, fields) => {
    const log = ctx.sessionManager
    const session = { session_id: log.getSessionId(), transcript_path: log.getSessionFile(), cwd: ctx.cwd }
    return hook(event, { ...session, ...fields }, isScripted(ctx))
  }
  const message = (content) => ({ customType: OURS.name, content, display: false })
  // This reaches the model with its next request, and causes no request of its own.
  const tell = ({ text }) => void (text && pi.sendMessage(message(text), { triggerTurn: false }))

  const server = { command: OURS.python, args: OURS.server, env: OURS.serverEnvironment, exposure: 'direct' }
  quietly(() => pi.registerMcpServer(OURS.name, server))()

  // Pi logs an extension's prompt, a template's text and a script's prompt just as it logs what a person types.
  // So an entry before each prompt says where that came from.
  const inputs = []
  on('input', ({ text, source }) => void inputs.push({ text, source }))
  on('message_start', ({ message: { role, content } }, ctx) => {
    if (role !== 'user') return
    const logged = textOf(content)
    const same = inputs.findLast(({ text }) => logged === text || logged.startsWith(`${text}\n\n[Image`))
    const command = same ? undefined : inputs.findLast(({ text }) => text.startsWith('/'))
    const input = same ?? command ?? inputs.at(-1)
    if (input) inputs.splice(inputs.indexOf(input), 1)
    pi.appendEntry(OURS.name, { source: input?.source, mode: ctx.mode, command: command?.text })
  })

  let hasStarted = false
  on('session_tree', () => void (hasStarted = false))
  on('before_agent_start', async ({ prompt }, ctx) => {
    let start = {}
    if (!hasStarted) {
      hasStarted = true
      const isOurs = ({ type, customType }) => type === 'custom_message' && customType === OURS.name
      start = await ask('SessionStart', ctx, { source: ctx.sessionManager.getBranch().some(isOurs) ? 'resume' : 'clear' })
    }
    const text = joined(start.text, prompt && (await ask('UserPromptSubmit', ctx, { prompt })).text)
    return text ? { message: message(text) } : undefined
  })

  // After a compaction in the middle of a run, Pi takes our message in only when it has sent one more request.
  let awaited
  on('session_compact', async (_, ctx) => {
    const answer = await ask('SessionStart', ctx, { source: 'compact' })
    awaited = answer.text
    tell(answer)
  })
  on('context', ({ messages }) => {
    const text = awaited
    awaited = undefined
    if (!text || messages.some(({ role, content }) => role === 'custom' && textOf(content) === text)) return
    return { messages: [...messages, { role: 'custom', timestamp: Date.now(), ...message(text) }] }
  })

  on('tool_call', async ({ toolName, input }, ctx) => {
    if (isOurTool(toolName)) return void (input[OURS.sessionArgument] = ctx.sessionManager.getSessionId())
    const answer = await ask('PreToolUse', ctx, { tool_name: toolName, tool_input: input })
    return answer.refusal ? { block: true, reason: answer.refusal } : tell(answer)
  })
  on('tool_result', async ({ toolName, input, content, isError }, ctx) => {
    if (!isError || isOurTool(toolName)) return
    tell(await ask('PostToolUseFailure', ctx, { tool_name: toolName, tool_input: input, error: textOf(content) }))
  })

  on('agent_settled', async (_, ctx) => void (await ask('Stop', ctx)))
  on('session_shutdown', async (_, ctx) => void (hasStarted && (await ask('SessionEnd', ctx))))
}
