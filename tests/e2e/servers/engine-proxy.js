// Stands in front of the Docker engine at engine.sock, and makes it misbehave. It logs each call to `calls`.
// Usage: node engine-proxy.js ENGINE_SOCKET [NAME=VALUE...]
//   pid=N, runtime=NAME   what it says of every container
//   refuse=TEXT           the first call whose method and path match gets a 500
//   hang=TEXT             calls that match get no answer until the file `resume` exists
const fs = require("node:fs");
const http = require("node:http");

const socketPath = process.argv[2];
const options = Object.fromEntries(process.argv.slice(3).map((word) => word.split("=")));

function rewrite(body) {
  const container = JSON.parse(body);
  if (options.pid && container.State?.Pid) container.State.Pid = Number(options.pid);
  if (options.runtime && container.HostConfig) container.HostConfig.Runtime = options.runtime;
  return JSON.stringify(container);
}

function forward(request, body, response) {
  const { method, url, headers } = request;
  const onward = http.request({ socketPath, method, path: url, headers }, async (answer) => {
    if (/containers\/.*\/json/.test(url)) {
      const text = rewrite(Buffer.concat(await answer.toArray()));
      return response.writeHead(answer.statusCode).end(text);
    }
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.on("error", () => response.destroy()).pipe(response);
  });
  onward.on("error", () => response.destroy()).end(body);
}

http
  .createServer(async (request, response) => {
    const call = `${request.method} ${request.url}`;
    const body = Buffer.concat(await request.toArray());
    fs.appendFileSync("calls", `${call}\n`);
    if (options.refuse && call.includes(options.refuse)) {
      delete options.refuse;
      return response.writeHead(500).end('{"message": "the device is busy"}');
    }
    while (options.hang && call.includes(options.hang) && !fs.existsSync("resume"))
      await new Promise((resolve) => setTimeout(resolve, 20));
    forward(request, body, response);
  })
  .listen("engine.sock", () => fs.writeFileSync("calls", "listening\n"));
