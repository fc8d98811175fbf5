// Puts back the files that the script has changed.
import { native } from '../engine/native.js'
import { setTimeout } from '../timers/timers.js'

export async function undo() {
  // When one call of a Promise.all fails, the others are still under way, and so is what follows each of them.
  do await new Promise(resolve => setTimeout(resolve, 5))
  while (native.hasOpenCallsBut('Bash'))
  const { restored, removed, skipped } = JSON.parse(native.undo())
  return { restored, removed, skipped: Object.entries(skipped).map(([path, reason]) => ({ path, reason })) }
}
