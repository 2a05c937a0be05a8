// Keys, the live board, and results that come late. Every action is an ordinary form, which works without this.

const cards = [...document.querySelectorAll('[data-card]')]

document.addEventListener('keydown', (event) => {
  const isTyping = event.target.matches('textarea, select, input:not([type=checkbox])')
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/.test(event.key)) return
  const card = event.target.closest('[data-card]')
  const step = { j: 1, k: -1 }[event.key]
  if (step) return cards[card ? cards.indexOf(card) + step : 0]?.focus()
  const control = (event.key === 'u' ? document : card)?.querySelector(`[data-key="${event.key}"]`)
  if (!control || event.repeat) return
  event.preventDefault()
  sessionStorage.place = cards.indexOf(card)
  control.click()
  control.parentElement.querySelector(':scope[open] textarea')?.focus()
})

// After an answer by key, the next proposal is under the fingers.
if (sessionStorage.place >= 0) cards[Math.min(sessionStorage.place, cards.length - 1)]?.focus({ preventScroll: true })
sessionStorage.removeItem('place')

document.querySelector('[data-all]')?.addEventListener('change', ({ target }) => {
  for (const box of target.form.querySelectorAll('[name=id]')) box.checked = target.checked
})
document.querySelector('[data-back]')?.addEventListener('click', () => history.back())

const board = document.querySelector('[data-live]')
let shown
async function refresh() {
  const response = document.hidden ? null : await fetch(board.dataset.live).catch(() => null)
  const html = response?.ok ? await response.text() : shown
  if (html !== shown) board.innerHTML = shown = html
  setTimeout(refresh, 1500)
}
if (board) refresh()

// A page that the person has begun to use is not changed under their hands.
const renewing = document.querySelector('[data-renewing]')
let isInUse = false
for (const name of ['keydown', 'pointerdown', 'wheel']) document.addEventListener(name, () => { isInUse = true })
async function awaitScan() {
  const response = await fetch(renewing.dataset.renewing).catch(() => null)
  if (!response?.ok) return
  if (await response.json()) setTimeout(awaitScan, 300)
  else if (isInUse && !document.querySelector('[data-scanning]')) renewing.firstElementChild.textContent = renewing.dataset.ready
  else location.replace(renewing.querySelector('a').href)
}
if (renewing) awaitScan()
