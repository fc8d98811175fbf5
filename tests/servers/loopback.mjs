// Preloaded into programs that would listen on every interface. Keeps them on loopback, and tells a parent the port.
import net from 'node:net'

const { listen } = net.Server.prototype
net.Server.prototype.listen = function (port, ...rest) {
  this.once('listening', () => process.send?.(this.address().port))
  // Naming a host would bind only after a look-up, and some programs read their port at once.
  const bound = net._createServerHandle('127.0.0.1', Number(port), 4)
  return listen.call(this, bound, ...rest.filter(value => typeof value === 'function'))
}
