// An HTTP server whose traits are NAME=VALUE arguments. ../soak/traits.py says what each one means.
const crypto = require('node:crypto');
const http = require('node:http');
const net = require('node:net');
const zlib = require('node:zlib');
const { setTimeout: sleep } = require('node:timers/promises');

const traits = Object.fromEntries(process.argv.slice(2).map((word) => word.split('=')));
const connections = new Map();
let signalled = false;
let draining = false;
let drained = false;
let served = 0;

function render(error) {
  const key = error === 'keys' ? 'problem' : 'state';
  const result = { [key]: error === 'words' ? 'fail' : 'done', code: error === 'number' ? 500 : 0 };
  if (traits.body === 'clock') result.at = new Date().toISOString();
  if (traits.body === 'id') result.id = crypto.randomBytes(8).toString('hex');
  if (traits.body === 'varying') result.rows = Array(crypto.randomInt(5, 40)).fill({ name: 'widget' });
  if (traits.body === 'numbers') Object.assign(result, { count: 12, request: ++served });
  const text = JSON.stringify(result);
  if (traits.body !== 'large') return Buffer.from(text);
  const menu = '<li>menu item</li>'.repeat(4000);
  return Buffer.from(`<html>${new Date().toISOString()}${menu}<p>${text}</p>${menu}</html>`);
}

function writeHead(response, status, length) {
  response.setHeader('Content-Type', traits.body === 'large' ? 'text/html' : 'application/json');
  if (traits.framing === 'gzip') response.setHeader('Content-Encoding', 'gzip');
  if (['length', 'gzip'].includes(traits.framing)) response.setHeader('Content-Length', length);
  if (traits.framing === 'until-close') response.removeHeader('Transfer-Encoding');
  if (traits.framing === 'until-close' || (signalled && traits.marks_close === 'yes')) {
    response.setHeader('Connection', 'close');
  }
  response.writeHead(status);
}

async function answer(request, response) {
  let failed = drained || (signalled && traits.pool !== 'after-drain');
  await new Promise((resolve) => request.resume().on('end', resolve));
  if (request.url === '/') return response.end();

  let sent = 0;
  if (!failed) {
    if (traits.framing === 'streamed') {
      writeHead(response, 200);
      response.write(render().subarray(0, ++sent));
    }
    const latency = traits.latency_ms * (traits.latency_varies === 'yes' ? 0.5 + Math.random() : 1);
    if (latency) await sleep(latency);
    failed = drained || (signalled && traits.pool === 'signal-all');
  }

  const error = failed ? traits.error : '';
  if (error === 'hang-up' || (error === '500' && sent)) return request.socket.destroy();
  const body = traits.framing === 'gzip' ? zlib.gzipSync(render(error)) : render(error);
  if (!sent) writeHead(response, error === '500' ? 500 : 200, body.length);
  if (error === 'cut') {
    return response.write(body.subarray(sent, body.length >> 1), () => request.socket.destroy());
  }
  response.write(body.subarray(sent));
  response.end();
}

function closeIfIdle(connection, socket) {
  if (!draining || connection.busy) return;
  const atOnce = connection.used && traits.closes_idle === 'yes';
  if (atOnce || performance.now() - connection.idleSince > traits.idle_ms) socket.destroy();
}

const server = http.createServer({ keepAliveTimeout: 0 }, (request, response) => {
  const { socket } = request;
  const connection = Object.assign(connections.get(socket), { busy: true, used: true });
  response.on('finish', () => {
    Object.assign(connection, { busy: false, busyAtSignal: false, idleSince: performance.now() });
    closeIfIdle(connection, socket);
  });
  answer(request, response);
});

server.on('connection', (socket) => {
  connections.set(socket, { idleSince: performance.now() });
  socket.on('close', () => connections.delete(socket));
});

function mustWait(elapsed) {
  return {
    all: connections.size > 0,
    'open-at-signal': [...connections.values()].some((connection) => connection.busyAtSignal),
    timer: elapsed < traits.timer_ms,
    deadline: connections.size > 0 && elapsed < traits.deadline_ms,
    nothing: false,
  }[traits.waits_for];
}

async function stop() {
  if (signalled) return;
  signalled = true;
  for (const connection of connections.values()) connection.busyAtSignal = connection.busy;
  if (traits.delay_ms > 0) await sleep(Number(traits.delay_ms));
  // The close() of http.Server would close the idle connections too.
  if (traits.closes_listener === 'yes') net.Server.prototype.close.call(server);
  draining = true;
  for (const began = performance.now(); mustWait(performance.now() - began); await sleep(5)) {
    connections.forEach(closeIfIdle);
  }
  drained = true;
  if (traits.cleanup_ms > 0) await sleep(Number(traits.cleanup_ms));
  process.exit(0);
}

process.on('SIGTERM', stop).on('SIGINT', stop);
server.listen(process.env.PORT, '127.0.0.1');
