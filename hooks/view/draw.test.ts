import { expect, test } from 'claude-code/testing'

for (const surface of ['terminal', 'desktop', 'vscode', 'mobile'] as const) {
  test(`a huge script and output still draw on the ${surface} surface`, async ($, on) => {
    on('session.root', () => ({ value: '/project' }))
    const props = {
      tool_use_id: 'toolu_1',
      tool: 'mcp__codemode__codemode',
      input: { code: 'text(1) // \u001b\n'.repeat(50_000) },
      output: 'a\tline\u0007\n'.repeat(50_000),
      isRunning: false,
      isErrored: false,
      isInterrupted: false,
      isExpanded: true,
    }
    const row = await $.ui.mount({ plugin: 'codemode', surface, component: 'ToolUse', props })
    expect((await row.find({ type: 'Code' }))?.text).toStartWith('text(1) // ␛\n')
    expect(await row.find({ type: 'Text', text: '… +48000 lines' })).toBeDefined()
  })
}
