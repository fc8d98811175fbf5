// Draws the benchmark's times as an SVG of bars, each group on its own scale.
import { figure } from './stats.mjs'

const SIDES = [
  ['floor', 'floor', '#8c959f'],
  ['ours', 'codemode', '#1a7f37'],
  ['peer', 'peer', '#bf8700'],
]
const [LEFT, WIDEST, ROW] = [100, 440, 20]

export function chart(groups) {
  let y = 6
  const shapes = groups.flatMap(group => {
    const sides = SIDES.filter(([key]) => key in group)
    const longest = Math.max(...sides.map(([key]) => group[key]))
    y += ROW + 8
    const title = `<text x="12" y="${y - 6}" font-weight="600">${group.title}</text>`
    return [
      title,
      ...sides.map(([key, label, color]) => {
        const width = Math.max(1, Math.round((group[key] / longest) * WIDEST))
        y += ROW
        return `<text x="24" y="${y - 7}">${label}</text><rect x="${LEFT}" y="${y - 18}" width="${width}" height="14" fill="${color}"/><text x="${LEFT + width + 6}" y="${y - 7}">${figure(group[key])} ms</text>`
      }),
    ]
  })
  return `<svg xmlns="http://www.w3.org/2000/svg" width="620" height="${y + 10}" font-family="sans-serif" font-size="13" fill="#1f2328">\n<rect width="100%" height="100%" fill="#fff"/>\n${shapes.join('\n')}\n</svg>\n`
}
