// The Python child, and the JSON lines to and from it.

import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { createInterface } from 'node:readline'

const PROTOCOL = 1
const MAX_STARTS = 4
const START_MS = 20_000
const STOP_MS = 700

// In the SDK profile stdout carries DSH's own protocol.
export const warn = (text) => process.stderr.write(`dsh-memory: ${text}\n`)

/** The child answered, and said no. */
export class Refusal extends Error {}

function commands() {
  let python = process.env.PYTHON
  try {
    python = JSON.parse(readFileSync(new URL('./python.json', import.meta.url), 'utf8')).python
  } catch {
    // Only `dsh-memory setup` writes that file.
  }
  // -P keeps modules in the working directory from standing in for ours.
  const recorded = python ? [[python, ['-P', '-m', 'dsh_memory', 'bridge']]] : []
  return [...recorded, ['dsh-memory', ['bridge']]]
}

export class Child {
  #process = null
  #ready = null
  #starts = 0
  #lastId = 0
  #pending = new Map()
  #crash = ''
  #stopped = false

  /** `answer` serves the child's own requests. */
  constructor(hello, answer) {
    this.hello = hello
    this.answer = answer
  }

  /** The child's reply to our hello, or null if it cannot be had. A child that has died is started again. */
  ready() {
    this.#ready ??= this.#start()
    return this.#ready
  }

  async request(method, params, ms) {
    if (!(await this.ready())) throw new Error('memory is not available; see `dsh-memory status`')
    return this.#send(method, params, ms)
  }

  async stop() {
    this.#stopped = true
    const child = this.#process
    if (!child) return
    const gone = new Promise((resolve) => child.once('exit', resolve))
    child.ref()
    child.stdin.end()
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_MS)
    await gone
    clearTimeout(timer)
  }

  async #start() {
    if (this.#stopped) return null
    if (++this.#starts > MAX_STARTS) {
      warn(`its Python process keeps stopping (${this.#crash}); going on without memory`)
      return null
    }
    let cause = ''
    for (const [command, args] of commands()) {
      try {
        this.#spawn(command, args)
        const params = { ...this.hello, protocol: PROTOCOL, cwd: process.cwd(), crash: this.#crash }
        const reply = await this.#send('hello', params, START_MS)
        this.#process.greeted = true
        return reply
      } catch (error) {
        this.#process?.kill('SIGKILL')
        this.#process = null
        if (error instanceof Refusal) {
          warn(`${error.message}; going on without memory`)
          return null
        }
        cause ||= error.message
      }
    }
    warn(`could not start (${cause}); going on without memory. Install it with pip, then run: dsh-memory setup dsh`)
    return null
  }

  #spawn(command, args) {
    // Not in the project's folder, where Windows would look for the program first.
    const child = spawn(command, args, { cwd: homedir(), windowsHide: true })
    this.#process = child
    let stderr = ''
    const ended = (cause) => {
      if (this.#process !== child) return
      this.#process = null
      const message = [cause, stderr.trim().split('\n').at(-1)].filter(Boolean).join(': ')
      if (child.greeted) {
        this.#crash = message
        this.#ready = null
      }
      for (const { reject } of this.#pending.values()) reject(new Error(message))
    }
    child.on('error', (error) => ended(error.message))
    child.on('close', (code, signal) => ended(`exit ${signal ?? code}`))
    child.stdin.on('error', () => {})
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr = (stderr + text).slice(-1000)))
    createInterface({ input: child.stdout }).on('line', (line) => this.#receive(child, line))
    // Nothing of ours may keep a one-shot DSH from exiting. A request's timer holds it only while we wait.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) handle.unref?.()
  }

  #send(method, params, ms) {
    const id = ++this.#lastId
    let timer
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject })
      timer = setTimeout(() => reject(new Error(`no answer in ${ms / 1000} s`)), ms)
      this.#process.stdin.write(`${JSON.stringify({ id, method, params })}\n`)
    }).finally(() => {
      clearTimeout(timer)
      this.#pending.delete(id)
    })
  }

  async #receive(child, line) {
    let message
    try {
      message = JSON.parse(line) ?? {}
    } catch {
      return // Something in the user's Python printed as it started.
    }
    const { id, method, params, result, error } = message
    if (method) {
      const reply = await this.answer(method, params).then(
        (value) => ({ id, result: value }),
        (failure) => ({ id, error: String(failure?.message ?? failure) }),
      )
      // A call that the shutdown cut off is no failure of the model's: the next start does it again.
      if (!this.#stopped) child.stdin.write(`${JSON.stringify(reply)}\n`)
    } else if (error !== undefined) {
      this.#pending.get(id)?.reject(new Refusal(error))
    } else {
      this.#pending.get(id)?.resolve(result)
    }
  }
}
