// Draws one script's row: the script, its calls, and how it ended.
import type { Color, Elements, RenderElement, RenderPropsOf } from 'claude-code'
import { FILE_TOOLS } from '../claude-code/tools.ts'
import type { CodemodeCallRow, CodemodeFileRow, CodemodeRun } from '../transcript.d.ts'
import { counted } from '../text.ts'
import { mostTelling } from './call-rows.ts'
import { causeIn, outputText } from './output.ts'
import { firstLines, oneLine, printable } from './printable.ts'
import { duration, toolLabel, withinFolder } from './words.ts'

export type Scene = {
  elements: Pick<Elements['terminal'], 'Box' | 'Text' | 'Code'>
  props: RenderPropsOf['ToolUse']
  /** Absent before the first call, and where nothing usable was kept. */
  run: CodemodeRun | undefined
  /** Paths are shown relative to it. */
  folder: string
  /** A command's row cannot be expanded, so its output and files are shown as if it were. */
  isCommand?: boolean
}

/** Claude Code draws 100,000 characters at most, and a kept run may take a third of that. */
const ROOM = {
  collapsed: { scriptLines: 5, scriptChars: 4000, calls: 5, outputLines: 5, outputChars: 4000, files: 5 },
  expanded: { scriptLines: 1000, scriptChars: 20_000, calls: 100, outputLines: 2000, outputChars: 41_000, files: 100 },
}

const CALL_LOOKS: Record<CodemodeCallRow['state'], { mark: string; color: Color; word?: string }> = {
  running: { mark: '○', color: 'inactive', word: 'running' },
  waiting: { mark: '?', color: 'permission', word: 'waiting for you' },
  done: { mark: '✓', color: 'success' },
  failed: { mark: '✗', color: 'error', word: 'failed' },
  denied: { mark: '✗', color: 'warning', word: 'denied' },
  unknown: { mark: '!', color: 'warning', word: 'may have run' },
  cancelled: { mark: '-', color: 'inactive', word: 'cancelled' },
}

const RUN_LOOKS: Record<CodemodeRun['state'], { color: Color; word?: string }> = {
  running: { color: 'inactive' },
  done: { color: 'success' },
  failed: { color: 'error', word: 'Failed' },
  stopped: { color: 'warning', word: 'Stopped' },
  interrupted: { color: 'error', word: 'Interrupted' },
}

const roomIn = ({ props }: Scene): typeof ROOM.collapsed => (props.isExpanded ? ROOM.expanded : ROOM.collapsed)

function stateOf({ props, run }: Scene): CodemodeRun['state'] {
  if (props.isInterrupted) return 'interrupted'
  if (props.isErrored) return 'failed'
  return run?.state ?? (props.output === undefined ? 'running' : 'done')
}

function leftOut({ elements: { Text }, props, isCommand }: Scene, count: number, noun: string): RenderElement | false {
  return (
    count > 0 && (
      <Text
        dimColor
        wrap="truncate-end"
      >{`… +${counted(count, noun)}${props.isExpanded || isCommand ? '' : ' (ctrl+o to expand)'}`}</Text>
    )
  )
}

function script(scene: Scene): RenderElement {
  const { Box, Code } = scene.elements
  const { code } = Object(scene.props.input)
  const { lines, more } = firstLines(
    typeof code === 'string' ? code.trimEnd() : '',
    roomIn(scene).scriptLines,
    roomIn(scene).scriptChars,
  )
  return (
    <Box flexDirection="column">
      {lines.length > 0 && (
        <Code
          source={lines.join('\n')}
          language="typescript"
          startLine={1}
          wrap={scene.props.isExpanded ? 'wrap' : 'truncate-end'}
        />
      )}
      {leftOut(scene, more, 'line')}
    </Box>
  )
}

function call(
  { elements: { Box, Text }, props, folder }: Scene,
  { tool, target, state, ms, note }: CodemodeCallRow,
): RenderElement {
  const { mark, color, word } = CALL_LOOKS[state]
  const isTimed = state !== 'waiting' && state !== 'cancelled' && (state !== 'running' || ms > 0)
  return (
    <Box flexDirection="column">
      <Box columnGap={1}>
        <Box flexShrink={0}>
          <Text color={color}>{mark}</Text>
        </Box>
        <Text wrap={FILE_TOOLS.has(tool) ? 'truncate-middle' : 'truncate-end'}>
          <Text weight="bold">{oneLine(toolLabel(tool))}</Text>
          {target && ` ${oneLine(withinFolder(target, folder))}`}
        </Text>
        <Box flexShrink={0} columnGap={1}>
          {word && <Text color={color}>{word}</Text>}
          {isTimed && <Text dimColor>{duration(ms)}</Text>}
        </Box>
      </Box>
      {note && props.isExpanded && (
        <Box paddingLeft={2}>
          <Text dimColor>{oneLine(note)}</Text>
        </Box>
      )}
    </Box>
  )
}

function calls(scene: Scene, run: CodemodeRun): RenderElement {
  const { Box } = scene.elements
  const rows = mostTelling(run.calls, roomIn(scene).calls)
  return (
    <Box flexDirection="column">
      {rows.length > 0 && leftOut(scene, run.callCount - rows.length, 'call')}
      {rows.map(row => call(scene, row))}
    </Box>
  )
}

function lineCounts(
  { elements: { Box, Text } }: Scene,
  { added, removed }: { added: number; removed: number },
): RenderElement {
  return (
    <Box flexShrink={0} columnGap={1}>
      {added > 0 && <Text color="success">{`+${added}`}</Text>}
      {removed > 0 && <Text color="error">{`-${removed}`}</Text>}
    </Box>
  )
}

function file(scene: Scene, row: CodemodeFileRow): RenderElement {
  const { Box, Text, Code } = scene.elements
  const path = oneLine(withinFolder(row.path, scene.folder))
  return (
    <Box flexDirection="column">
      <Box columnGap={1}>
        <Text wrap="truncate-start">{row.kind === 'changed' ? path : `${path} (${row.kind})`}</Text>
        {lineCounts(scene, row)}
      </Box>
      {scene.props.isExpanded && row.diff && <Code source={printable(row.diff)} format="diff" path={path} />}
      {scene.props.isExpanded && row.isCut && (
        <Text dimColor>{row.diff ? '… the rest of this diff was not kept' : '… this diff was not kept'}</Text>
      )}
    </Box>
  )
}

function files(scene: Scene, run: CodemodeRun): RenderElement {
  const { Box, Text } = scene.elements
  const rows = run.files.slice(0, roomIn(scene).files)
  return (
    <Box flexDirection="column">
      <Box columnGap={1}>
        <Text weight="bold">{`${counted(run.fileCount, 'file')} changed`}</Text>
        {lineCounts(scene, run)}
      </Box>
      <Box flexDirection="column" paddingLeft={2}>
        {rows.map(row => file(scene, row))}
        {rows.length > 0 && leftOut(scene, run.fileCount - rows.length, 'file')}
      </Box>
    </Box>
  )
}

function printed(scene: Scene): RenderElement {
  const { Box, Text } = scene.elements
  const text = printable(scene.run?.printed ?? '').trimEnd()
  return (
    <Box flexDirection="column">
      {(text ? text.split('\n') : []).slice(-roomIn(scene).outputLines).map(line => (
        <Text wrap={scene.props.isExpanded ? 'wrap' : 'truncate-end'}>{line.replaceAll('\t', '  ') || ' '}</Text>
      ))}
    </Box>
  )
}

function output(scene: Scene, state: CodemodeRun['state']): RenderElement {
  const { Box, Text } = scene.elements
  const { isExpanded, output: read } = scene.props
  // Claude Code's text for an interruption is meant for the model.
  if (state === 'running' || state === 'interrupted') return printed(scene)
  // A script that ended in the background keeps its result with its row.
  const whole = outputText(scene.run?.printed || read, state !== 'done')
  const { lines } = firstLines(
    isExpanded || state === 'done' ? whole : causeIn(whole),
    roomIn(scene).outputLines,
    roomIn(scene).outputChars,
  )
  const color = state === 'failed' && !isExpanded ? 'error' : 'text'
  return (
    <Box flexDirection="column">
      {(isExpanded && lines.length > 0 ? [lines.join('\n')] : lines).map(text => (
        <Text color={color} maxLines={isExpanded ? undefined : 2}>
          {text.replaceAll('\t', '  ') || ' '}
        </Text>
      ))}
      {whole !== '' && leftOut(scene, whole.split('\n').length - lines.length, 'line')}
    </Box>
  )
}

function ending(scene: Scene, state: CodemodeRun['state']): RenderElement {
  const { Box, Text } = scene.elements
  const { color, word } = RUN_LOOKS[state]
  const run = scene.run?.state === 'running' ? undefined : scene.run
  return (
    <Box>
      <Box flexShrink={0} width={3}>
        <Text dimColor>⎿</Text>
      </Box>
      <Box flexDirection="column" flexGrow={1} flexShrink={1}>
        {(word ?? run?.summary) && (
          <Text>
            {word && <Text color={color}>{word}</Text>}
            {run?.summary && <Text dimColor>{`${word ? ' · ' : ''}${oneLine(run.summary)}`}</Text>}
          </Text>
        )}
        {output(scene, state)}
        {run && run.fileCount > 0 && files(scene, run)}
      </Box>
    </Box>
  )
}

export function drawScript(scene: Scene): RenderElement {
  const { Box, Text } = scene.elements
  const state = stateOf(scene)
  return (
    <Box flexDirection="column" marginTop={1}>
      <Text>
        <Text color={RUN_LOOKS[state].color}>● </Text>
        <Text weight="bold">Script</Text>
        {![undefined, false, 'false'].includes(Object(scene.props.input).resume) && ' (resumed)'}
      </Text>
      <Box flexDirection="column" paddingLeft={2}>
        {script(scene)}
        {scene.run && calls(scene, scene.run)}
        {(state !== 'running' || !!scene.run?.printed) &&
          ending(scene.isCommand ? { ...scene, props: { ...scene.props, isExpanded: true } } : scene, state)}
      </Box>
    </Box>
  )
}
