// Interleaved rounds and their medians.

export const median = values => values.toSorted((a, b) => a - b)[values.length >> 1]

/** Runs each of `sides` once a round, in an order that rotates, after one round that is not counted. Gives each side's median. */
export async function interleaved(rounds, sides) {
  const names = Object.keys(sides)
  const samples = Object.fromEntries(names.map(name => [name, []]))
  for (let round = 0; round <= rounds; round++) {
    for (const at of names.keys()) {
      const name = names[(at + round) % names.length]
      const sample = await sides[name]()
      if (round > 0) samples[name].push(sample)
    }
  }
  return Object.fromEntries(names.map(name => [name, median(samples[name])]))
}

export async function timed(work) {
  const startedAt = performance.now()
  await work()
  return performance.now() - startedAt
}

export const figure = value =>
  Math.abs(value) >= 100 ? Math.round(value).toLocaleString('en-US') : value.toFixed(Math.abs(value) >= 10 ? 0 : 1)

export const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows].map(cells => `| ${cells.join(' | ')} |`).join('\n')
