// Pi's runtime kept warm: runs each script that its parent sends.
import { CodemodeSandbox } from '@earendil-works/pi-codemode'

const sandbox = new CodemodeSandbox({ timeoutMs: 120_000, tools: [] })
process.on('message', async code => process.send(await sandbox.execute(code)))
