// Shows the model a picture.
import { showPicture } from './pictures.js'
import { printed } from './printed.js'

/** Takes a data URL, an image block as MCP or the Messages API writes it, or an MCP result. @param {any} picture */
export function image(picture) {
  const blocks = Array.isArray(picture?.content)
    ? picture.content.filter((/** @type {any} */ block) => block?.type === 'image')
    : []
  for (const block of blocks.length > 0 ? blocks : [picture]) {
    const url = typeof block === 'string' ? block : (block?.image_url?.url ?? block?.image_url)
    const data = url === undefined ? (block?.data ?? block?.source?.data) : /^data:[^,]*;base64,(.*)$/s.exec(url)?.[1]
    if (typeof data !== 'string') {
      throw new TypeError(
        'image takes an image block or a base64 data URL. For a file: image(await tools.Read({ file_path })).',
      )
    }
    showPicture(data)
    printed.anything = true
  }
}
