import { spawn } from 'node:child_process'

const WAIT_MS = 10_000

/** Runs `dsh-memory hook`. It never rejects: without an answer the session goes on as if there were nothing to add. */
function hook(event, fields, scripted, variables) {
  let timer
  return new Promise((resolve, reject) => {
    const input = JSON.stringify({ ...fields, hook_event_name: event })
    const env = { ...process.env, ...variables, [OURS.scriptedVariable]: scripted ? '1' : '' }
    const child = spawn(OURS.python, OURS.hook, { env, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true })
    timer = setTimeout(() => {
      child.kill('SIGKILL')
      reject()
    }, WAIT_MS)
    let output = ''
    child.on('error', reject).on('close', () => resolve(output))
    child.stdout.setEncoding('utf8').on('data', (text) => (output += text))
    child.stdin.on('error', () => {}).end(input)
  })
    .then((output) => JSON.parse(output).hookSpecificOutput)
    .then((answer) => ({ text: answer.additionalContext, refusal: answer.permissionDecisionReason }))
    .catch(() => ({}))
    .finally(() => clearTimeout(timer))
}

/** A fault of ours must not stop the user's turn or call. */
const quietly =
  (handler) =>
  async (...given) => {
    try {
      return await handler(...given)
    } catch {
      return undefined
    }
  }

const joined = (...texts) => texts.filter(Boolean).join('\n\n')
